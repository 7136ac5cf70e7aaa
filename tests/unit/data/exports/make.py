"""Writes the jsonl files here with the real packages: `python make.py genai|openinference|litellm`.

The replies come from the scripted loopback server below. They are no model's.
Run it in an environment of its own, with litellm 1.115.1, openai 3.76.1, pydantic-ai-slim 2.84.0,
openinference-instrumentation-openai 0.1.81 and opentelemetry-exporter-otlp-json-file 0.66b2.
Stack traces, addresses and LiteLLM's price sheet are blanked afterwards. Nothing else is changed.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

MODEL = "gpt-4o-mini"
SYSTEM = "Route the ticket to billing or tech."
# The server refuses the second once, and the last always.
TICKETS = ["I was charged twice", "The app crashes", "Refund my last invoice", "Nothing loads"]
BLANKED = {"traceback", "model_map_value", "api_base", "server.address", "exception.stacktrace"}
asked = []


class Server(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        place = next(n for n, text in enumerate(TICKETS) if text in str(request["messages"]))
        asked.append(place)
        fails = place == 3 or (place == 1 and asked.count(1) == 1)
        body = {"error": {"message": "busy"}} if fails else completion(request, place)
        self.send_response(500 if fails else 200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def completion(request, place):
    queue = "tech" if place == 1 else "billing"
    message = {"role": "assistant", "content": queue}
    if tools := request.get("tools"):
        call = {"name": tools[0]["function"]["name"], "arguments": json.dumps({"queue": queue})}
        calls = [{"id": "call_1", "type": "function", "function": call}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
    return {
        "id": f"chatcmpl-{len(asked)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": f"{MODEL}-2024-07-18",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": 1200 + place,
            "completion_tokens": 30,
            "total_tokens": 1230 + place,
            "prompt_tokens_details": {"cached_tokens": 1024},
            "completion_tokens_details": {"reasoning_tokens": 20},
        },
    }


def chat(prompt):
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]


def tracer(stream):
    from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor

    provider = TracerProvider(resource=Resource({"service.name": "tickets"}))
    provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter(stream=stream)))
    return provider


def genai(client, stream):
    from openai import AsyncOpenAI
    from pydantic import create_model
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    Agent.instrument_all(InstrumentationSettings(tracer_provider=tracer(stream)))
    model = OpenAIChatModel(MODEL, provider=OpenAIProvider(openai_client=AsyncOpenAI(**client)))
    return Agent(model, instructions=SYSTEM, output_type=create_model("Route", queue=str)).run_sync


def openinference(client, stream):
    from openai import OpenAI
    from openinference.instrumentation.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument(tracer_provider=tracer(stream))
    completions = OpenAI(**client).chat.completions
    return lambda prompt: completions.create(model=MODEL, messages=chat(prompt))


def litellm(client, stream):
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    import litellm
    from litellm.integrations.custom_logger import CustomLogger

    class Logger(CustomLogger):
        def log_success_event(self, kwargs, *_, **__):
            stream.write(json.dumps(kwargs["standard_logging_object"], default=str) + "\n")

        log_failure_event = log_success_event

    litellm.telemetry = False
    litellm.callbacks = [Logger()]
    return lambda prompt: litellm.completion(model=MODEL, messages=chat(prompt), **client)


def blanked(found):
    if found.get("key") in BLANKED:
        return found | {"value": {"stringValue": ""}}
    return {name: None if name in BLANKED else value for name, value in found.items()}


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    file = Path(__file__).with_name(f"{sys.argv[1]}.jsonl")
    with file.open("w") as stream:
        ask = globals()[sys.argv[1]]({"base_url": url, "api_key": "x", "max_retries": 0}, stream)
        for place in (0, 1, 1, 2, 3):
            with suppress(Exception):
                ask(f"Ticket: {TICKETS[place]}\nName the queue.")
        time.sleep(2)  # LiteLLM logs from another thread.
    records = [json.loads(line, object_hook=blanked) for line in file.read_text().splitlines()]
    file.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))
