"""What common programs and tools are for. A name that is in no table is taken to do real work."""

from thrice.producers.readers.results import VIEWERS


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Programs whose exit code 1 is an answer: no match, a difference, not there.
PROBES = _names(
    """grep egrep fgrep zgrep rg ag ack findstr diff cmp test [ [[ which type command hash whereis
    where pgrep pidof lsof false fd"""
)
GIT_PROBES = _names("grep diff diff-index diff-files check-ignore merge-base show-ref config")
PACKAGE_PROBES = _names("ls list show why outdated")

# Read-only programs. An error in what they print is content, and not their own failure.
READERS = PROBES.union(VIEWERS) | _names(
    """bat more ls dir tree stat file wc du df pwd printf sort uniq cut tr awk jq yq xargs column
    od xxd hexdump strings rev paste comm basename dirname realpath readlink printenv whoami id
    uname date ps sleep true : cd pushd popd md5sum sha256sum zcat journalctl dmesg tee man goto
    scroll_up scroll_down search_dir search_file find_file Get-Content Get-ChildItem Select-String
    read set unset local declare wait"""
)
GIT_READERS = GIT_PROBES | _names("status log show blame branch ls-files rev-parse remote reflog")

# Programs that reach containers, machines and pipelines. With a `REMOTE_READS` word they only read.
REMOTES = _names("docker docker-compose podman kubectl oc ssh gh heroku fly pm2")
REMOTE_READS = _names("logs --log --log-failed cat tail head")

# Subcommands and options that only list things.
LISTINGS = _names("help tasks list ls ps images status info inspect --list --list-all --tasks")
# Commands that ask whether a service is up, and answer with one of several exit codes.
STATE_PROBES = _names("pg_isready is-active is-enabled is-failed")

EDITORS = _names("apply_patch applypatch patch edit create insert str_replace_editor")

# Housekeeping, which follows all kinds of failure and explains none.
CHORES = _names("rm rmdir mv kill pkill exit submit clear")
GIT_CHORES = _names("add commit stash checkout restore reset rm mv apply push")

FILE_UTILITIES = _names("cp ln mkdir touch chmod tar gzip") | CHORES
# Programs whose first argument is a name, as in `mkdir test`, and not a subcommand.
TAKE_NAMES = FILE_UTILITIES | _names("createdb dropdb createuser psql mysql sqlite3")

# Readers that can do the job of a program that is not installed.
STAND_INS = _names("grep egrep find od hexdump awk sed cut sort")
PACKAGE_MANAGERS = _names("npm pnpm yarn bun npx pip uv poetry pipenv pdm hatch conda bundle")

# Their options that choose a package of a monorepo, each of which takes a value.
PACKAGE_SELECTORS = _names("--filter -F -C --dir --prefix --workspace --cwd")

# Programs that run the rest of their line unchanged, each with its options that take a value.
WRAPPERS = dict.fromkeys(("time", "nohup", "exec", "stdbuf"), _names("")) | {
    "env": _names("-u --unset -C --chdir"),
    "timeout": _names("-s --signal -k --kill-after"),
    "gtimeout": _names("-s --signal -k --kill-after"),
    "nice": _names("-n"),
}
# Programs that choose which copy of a program runs, or as whom.
RUNNERS = _names("sudo npx uvx bunx corepack") | {
    *(f"{tool} run" for tool in ("uv", "poetry", "pipenv", "pdm", "hatch")),
    *(f"{tool} exec" for tool in ("bundle", "pnpm", "npm", "yarn", "fnm", "mise")),
}
# Programs whose subcommands have subcommands, as in `gh pr diff`.
NESTED = _names("gh glab aws az gcloud")
SHELLS = _names("bash sh zsh")
INTERPRETERS = SHELLS | _names("python node ruby perl php deno bun tsx ts-node Rscript")

SHELL_TOOLS = _names(
    """bash sh zsh shell terminal console cmd powershell exec execute run command cli subprocess
    local_shell shell_command exec_command execute_bash execute_command run_command run_shell
    run_shell_command run_terminal_cmd run_in_terminal container.exec"""
)
CODE_TOOLS = _names(
    """python python_repl python_interpreter code_interpreter execute_code run_code run_python
    ipython execute_ipython_cell"""
)
EDIT_TOOLS = _names(
    """edit multiedit write notebookedit apply_patch applypatch patch str_replace strreplace
    str_replace_editor str_replace_based_edit_tool edit_file write_file create_file write_to_file
    replace replace_in_file search_replace apply_diff file_editor editor create
    task agent spawn_agent"""  # a helper agent may edit anything
)
# The last lines are tools by which an agent manages itself.
READ_TOOLS = _names(
    """read grep glob ls view cat open read_file open_file view_file list_dir list_files
    list_directory search_files grep_search file_search codebase_search notebookread
    rg list search_file_content read_many_files semanticsearch readlints read_lints todowrite
    todoread update_plan think bashoutput taskoutput killshell killbash taskstop write_stdin
    exitplanmode enterplanmode askuserquestion taskcreate taskupdate tasklist taskget skill
    toolsearch sendmessage teamcreate teamdelete send_message wait_agent wait
    read_bash stop_bash list_bash read_powershell report_intent ask_user question update_todo
    write_todos todo_write createplan"""
)
# The first word of a function that only fetches.
FETCH_VERBS = _names("get list search find read show describe lookup fetch query check")

SQL_VERBS = _names(
    "select insert update delete create alter drop with show describe desc explain pragma use"
)
