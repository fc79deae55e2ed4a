"""OpenCode's database, filled from exports."""

import json
import sqlite3

TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE credential (value);
CREATE TABLE session (id, directory, parent_id);
CREATE TABLE message (id, session_id, data);
CREATE TABLE part (message_id, time_created, data);
CREATE TABLE session_v2 (id, directory, parent_id);
CREATE TABLE session_message (session_id, seq, type, time_updated, data);
"""


def opencode_database(path, version_1=(), version_2=()):
    """The connection is left open, as by a running OpenCode, with its rows still in the log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(TABLES)

    def insert(table, *row):
        database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    for table, exports in (("session", version_1), ("session_v2", version_2)):
        for export in exports:
            session = export["info"]["id"]
            insert(table, session, export["info"]["directory"], export["info"].get("parentID"))
            for seq, message in enumerate(export["messages"]):
                info = message["info"]
                if table == "session_v2":
                    insert("session_message", session, seq, info["role"], 0, _in_version_2(message))
                    continue
                insert("message", f"{session}-{seq}", session, json.dumps(info))
                for part in message["parts"]:
                    insert("part", f"{session}-{seq}", 0, json.dumps(part))
    return database


def _in_version_2(message):
    first, data = message["parts"][0], {"time": message["info"]["time"]}
    if first["type"] == "text":
        return json.dumps(data | {"text": first["text"]})
    state = dict(first["state"])
    state["content"] = [{"type": "text", "text": state.pop("output")}]
    call = {"type": "tool", "id": first["callID"], "name": first["tool"], "state": state}
    return json.dumps(data | {"content": [call]})
