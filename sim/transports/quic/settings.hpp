// An end's options and addresses, in ngtcp2's terms.
#pragma once

#include "squall/sim/transports/quic/ngtcp2.hpp"
#include "squall/sim/transports/quic/options.hpp"

namespace squall::sim::quic {

constexpr ngtcp2_tstamp stamp(Duration time) { return static_cast<ngtcp2_tstamp>(time.count()); }

ngtcp2_settings settings_for(const Options& options, Time now);
ngtcp2_transport_params parameters_for(const Options& options);

/// A route from this end to the other.
class Path {
 public:
  explicit Path(const Route& route);
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;
  ~Path() = default;

  ngtcp2_path& get() { return storage_.path; }
  [[nodiscard]] Address remote() const;

 private:
  ngtcp2_path_storage storage_;
};

}  // namespace squall::sim::quic
