"""What an unmodified program sees of its sockets, clocks, threads and children. Each run is also made twice."""

import subprocess

import pytest

from programs import log, play, printed


def test_a_round_trip_takes_twice_the_delay_in_every_family(squall):
    client = """
    for host in ["127.0.0.1", "::1", "::ffff:127.0.0.1"]:
        s = udp(socket.AF_INET6 if ":" in host else socket.AF_INET); s.sendto(b"a", (host, 9000))
        print(took(lambda: print(s.recvfrom(9)[1][:2])))
    s = udp(); s.connect(("localhost", 9000)); os.write(s.fileno(), b"hello")
    print(os.read(os.dup(s.fileno()), 9), s.getpeername(), s.getsockname()[0])
    """
    assert printed(squall, client) == [
        *("('127.0.0.1', 9000)", "40", "('::1', 9000)", "40", "('::ffff:127.0.0.1', 9000)", "40"),
        "b'hello' ('127.0.0.1', 9000) 127.0.0.1",
    ]


def test_each_client_has_an_address_of_its_own_and_can_move(squall):
    server = """
    s = udp(); s.bind(SERVER)
    while True: data, sender = s.recvfrom(9); print(data.decode(), *sender); s.sendto(data, sender)
    """
    client = """
    s = udp(); s.bind(("", 7000)); s.settimeout(0.5)
    for _ in range(3):
        s.sendto(sys.argv[1].encode(), SERVER)
        try: print(s.recv(9).decode())
        except TimeoutError: print("lost")
        time.sleep(1)
    """
    clients = [{"name": "moves", "count": 1}, {"name": "stays", "count": 1}]
    events = [{"at": "1070ms", "do": "switch_address", "group": "moves"}]
    assert printed(squall, client, server, clients=clients, events=events) == ["0", "lost", "0"]
    assert set(log(squall, "server")) == {"0 10.0.0.1 7000", "1 10.0.0.2 7000", "0 10.1.0.1 1024"}


def test_peers_that_name_each_other_by_port_see_each_other_there(squall):
    peer = """
    s = udp(); s.bind(("127.0.0.1", {})); s.connect(("127.0.0.1", {}))
    time.sleep({}); s.send(b"hi"); print(s.recv(9))
    """
    assert printed(squall, peer.format(7001, 7000, 0), peer.format(7000, 7001, 2)) == ["b'hi'"]
    assert log(squall, "server") == ["b'hi'"]


def test_a_host_talks_to_itself_without_the_link(squall):
    client = """
    a, b = udp(), udp(); a.bind(("127.0.0.1", 0)); b.sendto(b"wake", a.getsockname())
    print(took(lambda: a.recv(9)), error_of(lambda: udp().bind(a.getsockname())))
    address = a.getsockname(); a.close(); print(error_of(lambda: udp().bind(address)))
    """
    assert play(squall, client)["wire"]["datagrams"] == 0
    assert log(squall) == ["0 EADDRINUSE", "None"]


def test_control_messages_segments_and_flags(squall):
    client = """
    IP_PKTINFO, UDP_SEGMENT = 8, 103
    s = udp(); s.setsockopt(socket.IPPROTO_IP, IP_PKTINFO, 1)
    s.sendmsg([b"a" * 150, b"b" * 100], [(socket.SOL_UDP, UDP_SEGMENT, struct.pack("H", 100))], 0, SERVER)
    data, [(level, kind, info)], flags, _ = s.recvmsg(60, 64, socket.MSG_PEEK)
    print(len(data), flags == socket.MSG_TRUNC, kind, socket.inet_ntoa(info[8:]))
    print([len(s.recv(999)) for _ in range(3)], error_of(lambda: s.recv(9, socket.MSG_DONTWAIT)))
    s = udp(socket.AF_INET6); s.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
    s.sendto(b"", ("::1", 9000))
    data, [(level, kind, info)], _, _ = s.recvmsg(60, 64)
    print(data, socket.inet_ntop(socket.AF_INET6, info[:16]), error_of(lambda: s.sendto(bytes(70000), ("::1", 9000))))
    """
    assert printed(squall, client) == ["60 True 8 127.0.0.1", "[100, 100, 50] EAGAIN", "b'' ::1 EMSGSIZE"]


def test_several_messages_in_one_call(squall):
    client = """
    data = ctypes.create_string_buffer(30)
    parts = ctypes.create_string_buffer(
        b"".join(struct.pack("PN", ctypes.addressof(data) + 10 * i, i + 1) for i in range(3)))
    def headers(): return ctypes.create_string_buffer(
        b"".join(struct.pack("PIPNPNqq", 0, 0, ctypes.addressof(parts) + 16 * i, 1, 0, 0, 0, 0) for i in range(3)))
    s = udp(); s.connect(SERVER)
    print(libc.sendmmsg(s.fileno(), headers(), 3, 0))
    got = headers()
    print(libc.recvmmsg(s.fileno(), got, 3, 0, None), [got.raw[64 * i + 56] for i in range(3)])
    s.send(b"x"); print(libc.recvmmsg(s.fileno(), got, 3, 0x10000, None))
    threading.Timer(1, lambda: s.send(b"y")).start(); s.send(b"x")
    print(took(lambda: libc.recvmmsg(s.fileno(), got, 2, 0, None)))
    """
    assert printed(squall, client) == ["3", "3 [1, 2, 3]", "1", "1040"]


@pytest.mark.parametrize(
    "wait",
    [
        "def wait(): return select.select([s], [], [], 0.1)[0]",
        "p = select.poll(); p.register(s, select.POLLIN); wait = lambda: p.poll(100)",
        "p = select.epoll(); p.register(s, select.EPOLLIN); wait = lambda: p.poll(0.1)",
        "p = select.epoll(); p.register(s, select.EPOLLIN | select.EPOLLET); wait = lambda: p.poll(0.1)",
    ],
)
def test_each_way_of_waiting_ends_with_a_datagram_or_its_time(squall, wait):
    client = f"""
    s = udp(); s.connect(SERVER)
    {wait}
    for _ in range(2): s.send(b"a"); print(took(wait), s.recv(9), took(wait))
    """
    assert printed(squall, client) == ["40 b'a' 100"] * 2


def test_a_socket_that_has_been_polled_can_block_again(squall):
    client = """
    s = udp(); s.connect(SERVER); s.setblocking(False)
    print({error_of(lambda: s.recv(9)) for _ in range(9)})
    s.send(b"a"); time.sleep(0.05); print(s.recv(9), error_of(lambda: s.recv(9)))
    s.setblocking(True); s.send(b"b"); print(s.recv(9))
    s.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("qq", 0, 70000))
    print(took(lambda: error_of(lambda: s.recv(9))))
    """
    assert printed(squall, client) == ["{'EAGAIN'}", "b'a' EAGAIN", "b'b'", "70"]


def test_timers_and_signals(squall):
    client = """
    timer = libc.timerfd_create(time.CLOCK_MONOTONIC, 0)
    libc.timerfd_settime(timer, 0, struct.pack("qqqq", 0, 10_000_000, 0, 30_000_000), None)
    p = select.epoll(); p.register(timer, select.EPOLLIN)
    print(took(p.poll), os.read(timer, 8)[0], took(lambda: os.read(timer, 8)))
    time.sleep(0.055); print(os.read(timer, 8)[0]); os.close(timer)
    signal.signal(signal.SIGALRM, lambda *_: print("alarm"))
    signal.setitimer(signal.ITIMER_REAL, 0.2); print(took(signal.pause))
    signal.alarm(1); print(took(lambda: time.sleep(1.5)))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    threading.Timer(0.3, lambda: os.kill(os.getpid(), signal.SIGUSR1)).start()
    print(took(lambda: signal.sigwait([signal.SIGUSR1])))
    """
    assert printed(squall, client) == ["30 1 10", "5", "alarm", "200", "alarm", "1500", "300"]


def test_children_and_pipes(squall):
    client = """
    print(took(lambda: subprocess.run(["sleep", "0.25"])))
    print(len(subprocess.run(["cat"], input=bytes(300_000), stdout=subprocess.PIPE).stdout))
    for way in (signal.SIGTERM, signal.SIGKILL):
        child = subprocess.Popen(["sleep", "99"]); time.sleep(0.1); child.send_signal(way); print(child.wait())
    print(took(lambda: subprocess.run(["timeout", "0.3", "sleep", "9"])))
    reading, writing = os.pipe()
    if os.fork() == 0: os.write(writing, bytes(200_000)); os._exit(3)
    os.close(writing); time.sleep(0.1); print(len(open(reading, "rb").read()), os.wait()[1] >> 8)
    """
    assert printed(squall, client) == ["250", "300000", "-15", "-9", "300", "200000 3"]


def test_a_script_may_start_the_game_and_leave_it_running(squall):
    (squall.directory / "start.sh").write_text(
        'cd "$(dirname "$0")"; sleep 1 & wait; echo "$(echo one)" | tr a-z A-Z; (sleep 1; echo two) &\n'
    )
    play(squall, ["sh", "start.sh"])
    lines = [line.split() for line in squall.read("out/seed1/client0.log").splitlines()]
    assert [(round(float(time)), word) for time, _, word in lines] == [(1000, "ONE"), (2000, "two")]


def test_a_loop_that_never_waits_still_sees_time_pass(squall):
    client = """
    s = udp(); s.connect(SERVER); s.setblocking(False); s.send(b"a")
    def poll():
        while error_of(lambda: s.recv(9)): pass
    def watch():
        until = time.monotonic() + 0.1
        while time.monotonic() < until: pass
    print(took(poll), took(watch) in (100, 101))
    """
    assert printed(squall, client) == ["40 True"]


def test_a_stall_holds_a_program_and_overfills_its_socket(squall):
    server = "s = udp(); s.bind(SERVER); _, to = s.recvfrom(9)\nwhile True: s.sendto(bytes(100), to); time.sleep(0.01)"
    client = "s = udp(); s.sendto(b'', SERVER)\nprint(max(took(lambda: s.recv(999)) for _ in range(200)))"
    computer = {"stalls": {"at": "505ms", "for": "500ms"}, "socket_buffer": 1000}
    assert play(squall, client, server, client_computer=computer)["counters"]["socket_overflows"] == 40
    assert log(squall) == ["505"]


STATIC = r"""
#include <cstdio>
#include <chrono>
#include <ctime>
#include <random>
#include <thread>
#include <sys/auxv.h>
#include <sys/time.h>
#include <unistd.h>
#include <x86intrin.h>
int main() {
  std::thread([] {
    const auto before = __rdtsc();
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    timeval day;
    gettimeofday(&day, nullptr);
    printf("%llu %d\n", (__rdtsc() - before) / 3000000, day.tv_sec == time(nullptr));
    printf("%u %lu %d %p %ld\n", std::random_device()(), *(long*)getauxval(AT_RANDOM), getpid(), &day, day.tv_usec);
  }).detach();
  pthread_exit(nullptr);
}
"""


def test_a_static_program_has_our_clock_and_our_chance(squall):
    if "cpuid_fault" not in open("/proc/cpuinfo").read():
        pytest.skip("this processor cannot hide its own random numbers")
    subprocess.run(["g++", "-static", "-xc++", "-", "-o", squall.directory / "bot"], input=STATIC.encode(), check=True)
    first = printed(squall, ["./bot"])
    assert first[0] == "500 1" and printed(squall, ["./bot"]) == first
    squall("run", "s.json", "--allow-plugins", "--seed", 2, "--output", "out")
    assert first[1].split()[0] not in squall.read("out/seed2/client0.log")


def test_each_process_has_its_memory_at_other_addresses(squall):
    source = b'#include <stdio.h>\n#include <stdlib.h>\nint main(int n) { printf("%p %p %p", &n, malloc(1), stdout); }'
    subprocess.run(["cc", "-fPIC", "-xc", "-", "-o", squall.directory / "bot"], input=source, check=True)
    play(squall, ["./bot"], clients=4)
    places = [log(squall, f"client{client}")[0].split() for client in range(4)]
    assert [len(set(kind)) for kind in zip(*places)] == [4, 4, 4]


def test_the_environment_is_the_scenarios(squall, monkeypatch):
    monkeypatch.setenv("SECRET", "1")
    client = "print(os.environ['Who'], 'SECRET' in os.environ, time.strftime('%F'), os.path.basename(os.getcwd()))"
    (squall.directory / "sub").mkdir()
    own = {"env": {"Who": "bot{client}"}, "directory": "sub", "command": ["/usr/bin/python3", "../client.py"]}
    assert printed(squall, client, of_client=own, options={"date": "2031-02-03"}) == ["bot0 False 2031-02-03 sub"]
    squall("run", "s.json", "--allow-plugins", "--output", "out", "--set", "transports.client.env.Who=Other")
    assert log(squall)[0].startswith("Other ")
