"""The table of commands. Each is a function that adds its arguments to a parser and returns `run`.

`run(args)` returns the exit code, or None for 0. A command's module is imported only when it is
called, so heavy imports cost no other command anything.
"""

COMMANDS = {
    "Start here": {
        "learn": ("learn:learn", "learn from your agents' history, or from files of their runs"),
        "review": ("review:review", "accept or reject what thrice suggests, one key each"),
        "demo": ("demo:demo", "watch scripted agents make a mistake three times, then avoid it"),
        "init": ("init:init", "connect this folder's agents: hooks, MCP server and rule file"),
        "doctor": ("doctor:doctor", "send a sample failure through every stage"),
    },
    "Agents": {
        "run": ("run:run", "run a command and publish it as a step"),
        "hook": ("hook:hook", "answer one hook call of an agent"),
        "mcp": ("mcp:mcp", "serve MCP on standard input and output"),
        "uninstall": ("init:uninstall", "undo init"),
    },
    "Events": {
        "publish": ("publish:publish", "publish events from JSON Lines"),
        "wait": ("wait:wait", "wait until all that was published has taken effect"),
    },
    "What was learned": {
        "records": ("listings:records", "list every failure"),
        "patterns": ("patterns:patterns", "list causes with their counts"),
        "rules": ("rules:rules", "list, review, edit and pull rules"),
        "guard": ("guard:guard", "look up what applies to a task, a command or an error"),
        "audit": ("audit:audit", "list lines of your own rule files that the runs contradict"),
        "reflect": ("reflect:reflect", "have a model draw lessons from what people typed"),
        "episodes": ("episodes:episodes", "list, search and show runs and conversations"),
        "report": ("report:report", "review the last day or week, and list skill candidates"),
        "projects": ("listings:projects", "list projects and their folders"),
    },
    "In place of agent-failure-loop": {
        "sync": ("failure_loop:sync", "count the records in memory/failures"),
        "promote": ("failure_loop:promote", "write repeated failures into the rule file"),
    },
    "Examples": {
        "examples": ("examples:examples", "look up past successes at a goal"),
        "outcome": ("successes:outcome", "say how an episode ended, once that is known"),
        "seed": ("successes:seed", "load examples that were written by hand"),
        "curate": ("curate:curate", "show and drive the choice of examples"),
        "predict": ("predict:predict", "estimate the chance that a goal succeeds"),
        "export": ("export:export", "write the served examples as JSON Lines"),
    },
    "The stack": {
        "up": ("stack:up", "run the whole stack"),
        "down": ("stack:down", "stop it"),
        "status": ("status:status", "show its health"),
    },
    "Care": {
        "tokens": ("tokens:tokens", "create, list or revoke access tokens"),
        "backup": ("maintenance:backup", "save every project in one file"),
        "restore": ("maintenance:restore", "load a backup"),
        "repair": ("maintenance:repair", "make Redis and the archive agree after either lost data"),
        "prune": ("maintenance:prune", "delete old events, examples and day files; rules stay"),
        "relearn": ("relearn:relearn", "learn again from the archive, keeping people's decisions"),
        "reindex": ("maintenance:reindex", "fill Qdrant again from the archive"),
        "forget": ("forget:forget", "erase an episode, a project or a leaked string"),
        "dead-letters": ("dead_letters:dead_letters", "list or replay entries that were not taken"),
    },
    "One role, for containers": {
        "worker": ("roles:worker", "classify and count events"),
        "keeper": ("roles:keeper", "keep the archive, the files and the index"),
        "dispatcher": ("roles:dispatcher", "turn waiting work into RQ jobs"),
        "serve": ("roles:serve", "serve HTTP and the dashboard"),
    },
}
