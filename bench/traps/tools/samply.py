"""samply. Its profile holds addresses; we have them named by its local server, as its front end does."""

import contextlib
import gzip
import json
import os
import re
import urllib.parse
import urllib.request
from typing import Any, Callable, Iterator, NamedTuple, Optional

from cases.recording import samply_setting
from harness import Command
from traps.answers import BrokenTrial, Frame, NoSuchFeature, Probing, Profile, Stack
from traps.tools.tool import RATE, Tool
from traps.workshop import NAME, PATIENCE_SECONDS

DATA = "profile.json.gz"
SYMBOL_FOLDER = "symbols"
PLACEHOLDER = re.compile(r"(0x|fun_)[0-9a-f]+|UNKNOWN|EntryPoint")
Json = dict[str, Any]
Ask = Callable[[str, Json], Json]


class Place(NamedTuple):
    label: str  # a name if the recorder knew one, and otherwise the address
    library: Optional[Json]
    address: int


def places_of(profile: Json) -> list[list[Place]]:
    """The user-space stack of each sample of the program."""
    samples: list[tuple[float, list[Place]]] = []
    for thread in (thread for thread in profile["threads"] if thread["processName"] == NAME):
        frames, functions, stacks = thread["frameTable"], thread["funcTable"], thread["stackTable"]
        for time, node in zip(thread["samples"]["time"], thread["samples"]["stack"]):
            places = []
            while node is not None:
                frame, node = stacks["frame"][node], stacks["prefix"][node]
                function = frames["func"][frame]
                resource = functions["resource"][function]
                library = profile["libs"][thread["resourceTable"]["lib"][resource]] if resource >= 0 else None
                if profile["meta"]["categories"][frames["category"][frame]]["name"] != "Kernel":
                    places.append(Place(thread["stringArray"][functions["name"][function]], library,
                                        frames["address"][frame]))
            samples.append((time, places))
    return [places for _, places in sorted(samples, key=lambda sample: sample[0])]


def look_up(ask: Ask, library: Json, address: int) -> tuple[Json, str]:
    """What the server knows of an address, and its complaints."""
    question = {"memoryMap": [[library["debugName"], library["breakpadId"]]], "stacks": [[[0, address]]]}
    [result] = ask("symbolicate/v5", question)["results"]
    return result["stacks"][0][0], json.dumps(result["module_errors"]) if result.get("module_errors") else ""


def frame_of(entry: Json, file: str) -> Frame:
    name = entry.get("function")
    line = f"{os.path.basename(entry.get('file', ''))}:{entry['line']}" if entry.get("line") else ""
    return Frame(None if not name or PLACEHOLDER.fullmatch(name) else name, file, line)


class Samply(Tool):
    def recorder(self, mode: str = "") -> Command:
        """It has one way to record, which serves every mode but the pipe."""
        if mode == "pipe":
            raise NoSuchFeature()
        return [*samply_setting(self.shop), self.executable, "record", "--save-only", "-r", RATE,
                "-o", DATA, *self.options.record.split()]

    def samples(self) -> list[list[Place]]:
        return places_of(json.loads(gzip.decompress((self.shop.folder / DATA).read_bytes())))

    @contextlib.contextmanager
    def server(self) -> Iterator[Ask]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with self.shop.started([self.executable, "load", "--no-open", "--symbol-dir", SYMBOL_FOLDER,
                                DATA]) as server:
            assert server.stdout
            link = re.search(r"symbolServer=(http%3A%2F%2F127\.0\.0\.1%3A\S+)", server.stdout.readline())
            if not link:
                raise BrokenTrial("samply's server did not start")
            address = urllib.parse.unquote(link[1])

            def ask(path: str, question: Json) -> Json:
                body = json.dumps(question).encode()
                with direct.open(f"{address}/{path}", body, PATIENCE_SECONDS) as reply:
                    return dict(json.load(reply))
            yield ask

    def profile(self, inlined: bool = False) -> Profile:
        known: dict[tuple[str, int], Json] = {}
        complaints = {self.said_while_recording}

        def frames_at(ask: Ask, place: Place) -> Stack:
            if not place.library or not PLACEHOLDER.fullmatch(place.label):
                return [frame_of({"function": place.label}, "")]
            key = (place.library["breakpadId"], place.address)
            if key not in known:
                known[key], complaint = look_up(ask, place.library, place.address)
                complaints.add(complaint)
            entries = [*(known[key].get("inlines", []) if inlined else []), known[key]]
            return [frame_of(entry, place.library["name"]) for entry in entries]

        with self.server() as ask:
            stacks = [[frame for place in places for frame in frames_at(ask, place)]
                      for places in self.samples()]
        self.shop.log("the answers of samply's server", "\n".join(map(json.dumps, known.values())))
        return Profile(stacks, "\n".join(complaints))

    def table(self) -> list[str]:
        return [stack[0].name for stack in self.profile().stacks if stack and stack[0].name]

    def detail(self, function: str) -> str:
        with self.server() as ask:
            for place in (places[0] for places in self.samples() if places):
                entry = look_up(ask, place.library, place.address)[0] if place.library else {}
                if place.library and entry.get("function") == function:
                    where = {"debugName": place.library["debugName"], "debugId": place.library["breakpadId"],
                             "moduleOffset": hex(place.address)}
                    files = {each["file"] for each in (entry, *entry.get("inlines", [])) if "file" in each}
                    return json.dumps([entry, *(ask("source/v1", {**where, "file": file}) for file in files)])
        raise BrokenTrial(f"no sample is in {function}")

    def add_debug_file(self, path: str) -> None:
        self.shop.shell(f"mkdir {SYMBOL_FOLDER}; cp {path} {SYMBOL_FOLDER}/{NAME}")

    def probe(self, definition: str) -> Probing:
        raise NoSuchFeature()
