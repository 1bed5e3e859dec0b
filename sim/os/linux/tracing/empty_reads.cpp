#include "squall/sim/os/linux/tracing/empty_reads.hpp"

#include <algorithm>

namespace squall::sim::tracing {
namespace {

/// The first half of the page has the clocks.
constexpr std::size_t first_detour = ClockPage::code_size / 2;
constexpr std::size_t detour_size = 64;

/// Takes the place of `mov $call, %eax; syscall`.
Buffer detour_for(std::uint32_t call, Word back) {
  constexpr std::uint32_t data = ClockPage::code_address + ClockPage::code_size;
  Buffer code;
  const auto add = [&](std::initializer_list<std::uint8_t> bytes, auto... operands) {
    code.insert(code.end(), bytes);
    (append_le(code, static_cast<std::uint32_t>(operands)), ...);
  };
  add({0x3B, 0x3C, 0x25}, data + offsetof(ClockPage, empty_socket));  // cmp empty_socket, %edi
  add({0x75, 23});                                                    // jne 1f
  add({0x48, 0x81, 0x2C, 0x25}, data + offsetof(ClockPage, patience),
      Call::weight_of_call);         // subq $weight, patience
  add({0x78, 9});                    // js 1f
  add({0x48, 0xC7, 0xC0}, -EAGAIN);  // mov $-EAGAIN, %rax
  add({0xEB, 7});                    // jmp 2f
  add({0xB8}, call);                 // 1: mov $call, %eax
  add({0x0F, 0x05});                 // syscall
  add({0xFF, 0x25}, 0);              // 2: jmp *0(%rip)
  append_le(code, back);
  return code;
}

}  // namespace

void shorten_empty_reads(Call& call, const OpenFile& file) {
  Thread& thread = call.thread;
  thread.polled_descriptor = call.integer(0);
  thread.polled_socket = file.socket;
  const Word back = thread.registers.rip;
  const auto number = static_cast<std::uint8_t>(call.number());
  const Buffer usual{0xB8, number, 0, 0, 0, 0x0F, 0x05};
  // The kernel may step back over the call of a thread that waits there.
  const auto is_there = [&](const Thread& other) {
    return &other != &thread && other.registers.rip == back;
  };
  if (!thread.process.places_seen.insert(back).second ||
      std::ranges::any_of(thread.process.threads, is_there) ||
      thread.read_all<std::uint8_t>(back - usual.size(), usual.size()) != usual)
    return;
  std::vector<Buffer>& detours = call.facilities.detours;
  const Buffer detour = detour_for(number, back);
  const auto place = static_cast<std::size_t>(std::ranges::find(detours, detour) - detours.begin());
  const std::size_t offset = first_detour + place * detour_size;
  if (offset == ClockPage::code_size) return;
  if (place == detours.size()) {
    detours.push_back(detour);
    thread.write_bytes(ClockPage::code_address + offset, detour.data(), detour.size());
  }
  jump_to_page(thread, back - usual.size(), offset);
}

void forget_empty_reads(GuestHost& host) {
  host.for_each_thread([](Thread& thread) { thread.polled_socket.reset(); });
}

}  // namespace squall::sim::tracing
