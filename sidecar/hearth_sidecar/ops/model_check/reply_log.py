"""A plugin for the staged Hermes. It logs the model's own replies, before Hearth drops an echo."""

import json
from pathlib import Path
from typing import Any

LOG_NAME = "replies.jsonl"


def register(context: Any) -> None:
    def log(response_text: str, platform: str = "", **_: Any) -> None:
        if platform == "telegram":  # nobody reads the reply of a background run
            with Path(__file__).with_name(LOG_NAME).open("a") as file:
                print(json.dumps(response_text), file=file)

    context.register_hook("transform_llm_output", log)
