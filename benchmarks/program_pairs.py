"""Servers and clients that were written with no thought of Squall. Those that are samples are in the reference data."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ARENA = (
    "+set com_basegame baseoa +set com_standalone 1 +set com_homepath .oa +set com_legacyprotocol 71 "
    "+set com_protocol 71 +set net_enabled 1 +set net_ip 127.0.0.1 +set vm_game 0 +set vm_cgame 0 +set vm_ui 0"
)
DOTNET = '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}}'


@dataclass
class Pair:
    """{} in the client's command is the seconds that it plays for. `needs` are programs."""

    needs: str
    server: str
    client: str
    build: str = "true"
    env: dict[str, str] = field(default_factory=dict)

    def is_installed(self) -> bool:
        return all(shutil.which(program) for program in self.needs.split())

    def set_up(self, samples: Path, folder: Path) -> None:
        shutil.copytree(samples, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for each in [folder, *folder.glob("*/")]:
            os.chmod(each, 0o755)
        subprocess.run(self.build, shell=True, cwd=folder, check=True, capture_output=True)

    def transport(self, seconds: int) -> dict[str, Any]:
        client = {"command": shlex.split(self.client.format(seconds)), "env": self.env}
        return {
            "type": "program",
            "server": {"command": shlex.split(self.server), "env": self.env},
            "client": client | {"figures": {"round_trip": "RESULT .* mean ([0-9.]+)"}},
        }


PAIRS = {
    "rust": Pair(
        "rustc",
        "./echo server",
        "./echo client {}",
        # Debian 12's compiler lacks two names.
        "sed -i 's/RandomState::new().hash_one(1)/std::collections::hash_map::RandomState::new().build_hasher()"
        ".finish()/' echo.rs && rustc -O --edition 2021 -C target-feature=+crt-static echo.rs",
    ),
    "enet": Pair("cc", "./enet server", "./enet client {}", "cc -O2 enet.c -o enet -lenet"),
    "quic": Pair(
        "gtlsserver gtlsclient openssl",
        "gtlsserver -q -d www 127.0.0.1 9000 key.pem cert.pem",
        "gtlsclient -q --exit-on-all-streams-close --download . 127.0.0.1 9000 https://localhost/blob",
        "mkdir www && head -c 1000000 /dev/zero >www/blob && openssl req -x509 -newkey ec -nodes -subj /CN=localhost "
        "-pkeyopt ec_paramgen_curve:prime256v1 -keyout key.pem -out cert.pem",
    ),
    "go": Pair("irtt", "irtt server -b 127.0.0.1:9000 -i 0", "irtt client -q -i 16ms -l 64 -d {}s 127.0.0.1:9000"),
    "python": Pair("/usr/bin/python3", "/usr/bin/python3 echo.py server", "/usr/bin/python3 echo.py client {}"),
    "godot": Pair("godot3-server", "godot3-server --path godot", "godot3-server --path godot --client={}"),
    "mono": Pair("mcs", "mono Echo.exe server", "mono Echo.exe client {}", "mcs Echo.cs"),
    "dotnet": Pair(
        "mcs dotnet",
        "dotnet Echo.exe server",
        "dotnet Echo.exe client {}",
        f"mcs Echo.cs && echo '{DOTNET}' >Echo.runtimeconfig.json",
        {"DOTNET_EnableDiagnostics": "0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"},
    ),
    "openarena": Pair(
        "/usr/lib/ioquake3/ioq3ded /usr/lib/ioquake3/ioquake3",
        f"/usr/lib/ioquake3/ioq3ded {ARENA} +set fs_basepath /usr/lib/openarena-server +set fs_homepath home "
        "+set dedicated 1 +set sv_master1 '' +set sv_master2 '' +set sv_pure 0 +set net_port 9000 "
        "+set bot_minplayers 4 +map oa_dm1",
        f"/usr/lib/ioquake3/ioquake3 {ARENA} +set fs_basepath /usr/lib/openarena +set fs_homepath home "
        "+set net_port 9001 +connect 127.0.0.1:9000",
        "mkdir -p home/baseoa && cp bot.cfg home/baseoa/autoexec.cfg",
        {
            "SDL_VIDEODRIVER": "offscreen",
            "SDL_AUDIODRIVER": "dummy",
            "LP_NUM_THREADS": "0",
            "MESA_SHADER_CACHE_DISABLE": "true",
        },
    ),
}
