from thrice.workers.cli.main import main

raise SystemExit(main())
