#pragma once

#include <optional>
#include <string>
#include <vector>

#include "squall/core/basics.hpp"

namespace squall::sim {

/// A new value for one of a transport's options, as `--set` takes it.
struct OptionChange {
  std::string key;
  std::string value;
  bool is_for_each_end = true;  ///< False for an option that the ends cannot have their own of.
};

/// Which of a transport's settings bring a symptom about, and what changes them.
struct Counsel {
  std::string cause{};
  std::string remedy{};
  std::vector<OptionChange> changes{};
};

struct FixedWindow {
  std::string key;  ///< The option that narrows it.
  std::uint64_t segments = 0;
  std::size_t largest_segment = 0;  ///< With its header.
};

/// What findings say of one end of a transport. No remedy is one that a scenario cannot write.
struct Advice {
  Counsel recovery{};         ///< With no cause, its settings do not slow the repair of a loss.
  Duration recovery_floor{};  ///< A p99 below this is not those settings' fault.
  Counsel window{"A window, slow start or pacing in the transport holds them back."};
  Counsel timeouts{"The silence outlasted the transport's timeout."};
  std::string early_resends{};
  std::string reordering{};
  std::string congestion{};  ///< How it meets a full queue.
  /// Set if nothing but a window, counted in segments, limits what it sends at once.
  std::optional<FixedWindow> fixed_window{};

  /// How often it sends, if that is not at once. It never does so more often than its host ticks.
  std::optional<Duration> sends_every{};
  Counsel sending{};

  std::string unreliable_remedy{};  ///< For when it carries unreliable messages as reliable.
  /// Set if an unreliable message leaves at once, in one datagram: the largest that does.
  std::optional<std::size_t> largest_bare_message{};

  /// With a cause, it sends unreliable messages before reliable ones.
  Counsel priority{};
  Counsel sequencing{};  ///< What keeps unreliable messages that come after newer ones.
  std::size_t largest_unsequenced = SIZE_MAX;  ///< Larger ones are sequenced whatever is set.

  std::size_t largest_message = SIZE_MAX;
  /// For one that does not cut unreliable messages up: the largest that any usual path takes.
  std::size_t largest_in_datagram = SIZE_MAX;
  std::string refusals{};     ///< Its limits, as a sentence.
  std::size_t least_mtu = 0;  ///< That its option takes; 0 if it has no such option.
};

}  // namespace squall::sim
