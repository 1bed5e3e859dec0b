import re
import subprocess

from conftest import BUILD, ROOT


def shell(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_game(directory, *options):
    absent = [
        f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("nlohmann_json", "CLI11", "fmt", "GTest", "rapidcheck")
    ]
    shell("cmake", "-G", "Ninja", "-S", ROOT / "examples/core", "-B", "game", *absent, *options, cwd=directory)
    shell("cmake", "--build", "game", cwd=directory)
    return shell("game/game", cwd=directory)


def test_the_package_holds_a_working_program_and_a_cmake_package(tmp_path):
    shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    [package] = tmp_path.glob("*.deb")
    shell("dpkg-deb", "--extract", package, "root", cwd=tmp_path)
    prefix = tmp_path / "root/usr"
    for path in (
        "include/squall_plugin.h",
        "share/squall/dissectors/squall_kcp.lua",
        "share/squall/scenarios/scenario.schema.json",
    ):
        assert (prefix / path).is_file()
    links = [
        page.parent / link
        for page in (prefix / "share/doc/squall").rglob("*.md")
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert len(links) > 100 and [link for link in links if not link.exists()] == []
    assert (prefix / "share/doc/squall/notices/chart.js.txt").is_file()
    assert "within 100ms" in shell(prefix / "bin/squall", "run", "faults/trace", cwd=tmp_path)
    assert build_game(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}") == "got 2 bytes\n"


def test_fetch_content_builds_only_the_core(tmp_path):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", f"--git-dir={tmp_path}/squall.git"]
    shell("git", "init", "--bare", "squall.git", cwd=tmp_path)
    shell(*git, f"--work-tree={ROOT}", "add", "CMakeLists.txt", "cmake", "core", cwd=ROOT)
    shell(*git, f"--work-tree={ROOT}", "commit", "-m", "Copy", cwd=ROOT)
    assert build_game(tmp_path, f"-DSQUALL_GIT=file://{tmp_path}/squall.git") == "got 2 bytes\n"
