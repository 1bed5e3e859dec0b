// The peer for Squall's fq_codel: ns-3's, in a bottleneck with 20 ms behind it. A game sends 200
// bytes, Poisson at a given rate, beside CUBIC downloads and constant flows, for five runs of 60 s.
// Arguments: Mbit/s, the game's rate, downloads, constant flows, and the Mbit/s of each of those.
// Prints the game's mean and p99 delay in milliseconds, its share lost, and the others' goodput.

#include <ns3/applications-module.h>
#include <ns3/core-module.h>
#include <ns3/internet-module.h>
#include <ns3/point-to-point-module.h>
#include <ns3/traffic-control-module.h>

#include <algorithm>
#include <iostream>
#include <numeric>

namespace {

constexpr int runs = 5;
constexpr double seconds = 60;
constexpr std::uint16_t game_port = 9;

struct Setting {
  double mbit;
  double game_rate;
  int downloads;
  int constant_flows;
  double constant_mbit;
};

std::vector<double> delays_ms;
std::uint64_t game_sent = 0;
std::uint64_t competing_bytes = 0;

void send_game(const ns3::Ptr<ns3::Socket>& socket,
               const ns3::Ptr<ns3::ExponentialRandomVariable>& gaps) {
  if (ns3::Simulator::Now() >= ns3::Seconds(seconds)) return;
  const ns3::SeqTsHeader stamp;
  const auto packet = ns3::Create<ns3::Packet>(200 - stamp.GetSerializedSize());
  packet->AddHeader(stamp);
  socket->Send(packet);
  ++game_sent;
  ns3::Simulator::Schedule(ns3::Seconds(gaps->GetValue()), send_game, socket, gaps);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): ns-3's signature.
void take_game(ns3::Ptr<ns3::Socket> socket) {
  while (const ns3::Ptr<ns3::Packet> packet = socket->Recv()) {
    ns3::SeqTsHeader stamp;
    packet->RemoveHeader(stamp);
    delays_ms.push_back((ns3::Simulator::Now() - stamp.GetTs()).GetSeconds() * 1000);
  }
}

ns3::Ipv4Address join(const ns3::NodeContainer& nodes, double mbit) {
  ns3::PointToPointHelper link;
  link.SetDeviceAttribute("DataRate", ns3::DataRateValue(static_cast<std::uint64_t>(mbit * 1e6)));
  link.SetChannelAttribute("Delay", ns3::StringValue("20ms"));
  // The least that ns-3 allows: one packet waits here, behind the one being sent.
  link.SetQueue("ns3::DropTailQueue", "MaxSize", ns3::StringValue("1p"));
  const ns3::NetDeviceContainer devices = link.Install(nodes);
  ns3::InternetStackHelper().Install(nodes);
  ns3::TrafficControlHelper control;
  control.SetRootQueueDisc("ns3::FqCoDelQueueDisc", "UseEcn", ns3::BooleanValue(false));
  control.Install(devices);
  return ns3::Ipv4AddressHelper("10.0.0.0", "255.255.255.0").Assign(devices).GetAddress(1);
}

void run_once(const Setting& setting) {
  const ns3::NodeContainer nodes(2);
  const ns3::Ipv4Address client = join(nodes, setting.mbit);
  ns3::ApplicationContainer sinks;
  for (int flow = 0; flow < setting.downloads + setting.constant_flows; ++flow) {
    const bool is_download = flow < setting.downloads;
    const char* kind = is_download ? "ns3::TcpSocketFactory" : "ns3::UdpSocketFactory";
    const ns3::InetSocketAddress to(client, static_cast<std::uint16_t>(100 + flow));
    sinks.Add(ns3::PacketSinkHelper(kind, to).Install(nodes.Get(1)));
    if (is_download) {
      ns3::BulkSendHelper(kind, to).Install(nodes.Get(0));
      continue;
    }
    ns3::OnOffHelper constant(kind, to);
    constant.SetConstantRate(static_cast<std::uint64_t>(setting.constant_mbit * 1e6 * 1472 / 1500),
                             1472);
    constant.Install(nodes.Get(0));
  }

  const auto listener = ns3::Socket::CreateSocket(nodes.Get(1), ns3::UdpSocketFactory::GetTypeId());
  listener->Bind(ns3::InetSocketAddress(client, game_port));
  listener->SetRecvCallback(ns3::MakeCallback(take_game));
  const auto sender = ns3::Socket::CreateSocket(nodes.Get(0), ns3::UdpSocketFactory::GetTypeId());
  sender->Connect(ns3::InetSocketAddress(client, game_port));
  const auto gaps = ns3::CreateObject<ns3::ExponentialRandomVariable>();
  gaps->SetAttribute("Mean", ns3::DoubleValue(1 / setting.game_rate));
  ns3::Simulator::Schedule(ns3::MilliSeconds(1), send_game, sender, gaps);

  ns3::Simulator::Stop(ns3::Seconds(seconds));
  ns3::Simulator::Run();
  for (std::uint32_t i = 0; i < sinks.GetN(); ++i)
    competing_bytes += ns3::DynamicCast<ns3::PacketSink>(sinks.Get(i))->GetTotalRx();
  ns3::Simulator::Stop(ns3::Seconds(1));
  ns3::Simulator::Run();
  ns3::Simulator::Destroy();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  const Setting setting{std::stod(argv[1]), std::stod(argv[2]), std::stoi(argv[3]),
                        std::stoi(argv[4]), std::stod(argv[5])};
  ns3::Config::SetDefault("ns3::TcpL4Protocol::SocketType", ns3::StringValue("ns3::TcpCubic"));
  ns3::Config::SetDefault("ns3::TcpSocket::SegmentSize", ns3::UintegerValue(1448));
  for (int run = 1; run <= runs; ++run) {
    ns3::RngSeedManager::SetRun(static_cast<std::uint64_t>(run));
    run_once(setting);
  }
  std::sort(delays_ms.begin(), delays_ms.end());
  const auto delivered = static_cast<double>(delays_ms.size());
  std::cout << std::accumulate(delays_ms.begin(), delays_ms.end(), 0.0) / delivered << ' '
            << delays_ms[delays_ms.size() * 99 / 100] << ' '
            << 1 - delivered / static_cast<double>(game_sent) << ' '
            << static_cast<double>(competing_bytes) * 8 / 1e6 / seconds / runs << '\n';
}
