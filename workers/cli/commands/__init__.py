"""Every command. Its function `(parser) -> run` adds arguments and returns what carries it out.

`run(args)` returns the exit code, or None for 0. A command's module is imported only when it is
called, so heavy imports cost no other command anything.
"""

COMMANDS = {
    "Start here": {
        "demo": ("demo:demo", "watch scripted agents make a mistake three times, then avoid it"),
    },
    "Events": {
        "publish": ("publish:publish", "publish events from JSON Lines"),
        "wait": ("wait:wait", "wait until all that was published has taken effect"),
    },
    "What was learned": {
        "records": ("listings:records", "list every failure"),
        "patterns": ("patterns:patterns", "list causes with their counts"),
        "rules": ("rules:rules", "list rules"),
        "guard": ("guard:guard", "look up what applies to a task, a command or an error"),
        "projects": ("listings:projects", "list projects and their folders"),
    },
    "The stack": {
        "up": ("stack:up", "run the whole stack"),
        "down": ("stack:down", "stop it"),
        "status": ("status:status", "show its health"),
    },
    "One role, for containers": {
        "worker": ("roles:worker", "classify and count events"),
        "keeper": ("roles:keeper", "keep the archive, the files and the index"),
        "dispatcher": ("roles:dispatcher", "turn waiting work into RQ jobs"),
        "serve": ("roles:serve", "serve HTTP and the dashboard"),
    },
}
