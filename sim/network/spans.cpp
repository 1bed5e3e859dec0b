#include "squall/sim/network/spans.hpp"

namespace squall::sim {

void Spans::seek(Time time) {
  if (time < begin_ || time - end_ > block_length()) {
    std::int64_t block = period_of(time, block_length());
    do {
      open_block(block--);
      next();
    } while (end_ > time);
  }
  while (end_ <= time) next();
}

void Spans::next() {
  begin_ = end_;
  while (true) {
    end_ += exponential_span(mean_, in_block_);
    if (end_ <= (block_ + 1) * block_length()) return;
    open_block(block_ + 1);
  }
}

void Spans::open_block(std::int64_t block) {
  block_ = block;
  in_block_ = cuts_.numbered(static_cast<std::uint64_t>(block));
  end_ = block * block_length();
}

}  // namespace squall::sim
