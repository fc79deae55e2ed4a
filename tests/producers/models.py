"""A local server that answers as language models' APIs do."""

import json

from tests.producers.servers import ScriptedService


class ModelServer(ScriptedService):
    """`say` is given the system and user messages. Replies that wait in `script` come first."""

    def __init__(self, say=lambda system, user: "Hello."):
        self.say = say
        super().__init__()

    def reply(self, path, body):
        if self.script:
            return self.script.pop(0)
        asked = json.loads(body)
        texts = [message["content"] for message in asked["messages"]]
        if path == "/v1/messages":
            said = {"type": "text", "text": self.say(asked["system"], *texts)}
            answer = {"content": [{"type": "thinking", "thinking": "Hm."}, said]}
        elif path == "/v1/chat/completions":
            answer = {"choices": [{"message": {"role": "assistant", "content": self.say(*texts)}}]}
        else:
            return 404, {}, b"no such path"
        return 200, {}, json.dumps(answer).encode()
