// The benchmark's peer: ns-3 carries 100-byte messages, Poisson at 50 a second, over TCP on a 20 ms
// link that loses 5% each way. The argument is the number of 60-second runs. Prints the messages
// sent and delivered.

#include <ns3/core-module.h>
#include <ns3/internet-module.h>
#include <ns3/network-module.h>
#include <ns3/point-to-point-module.h>

#include <iostream>

namespace {

constexpr std::uint32_t message_size = 100;
std::uint64_t messages_sent = 0;
std::uint64_t bytes_delivered = 0;

void send_next(const ns3::Ptr<ns3::Socket>& socket,
               const ns3::Ptr<ns3::ExponentialRandomVariable>& gaps) {
  if (ns3::Simulator::Now() >= ns3::Seconds(61)) return;
  socket->Send(ns3::Create<ns3::Packet>(message_size));
  ++messages_sent;
  ns3::Simulator::Schedule(ns3::Seconds(gaps->GetValue(0.02, 0)), send_next, socket, gaps);
}

void take_all(ns3::Ptr<ns3::Socket>
                  socket) {  // NOLINT(performance-unnecessary-value-param): ns-3's signature.
  while (const ns3::Ptr<ns3::Packet> packet = socket->Recv()) bytes_delivered += packet->GetSize();
}

void on_accept(ns3::Ptr<ns3::Socket> socket,
               const ns3::Address& /*from*/) {  // NOLINT(performance-unnecessary-value-param)
  socket->SetRecvCallback(ns3::MakeCallback(take_all));
}

void begin_loss(const ns3::NetDeviceContainer& devices) {
  for (std::uint32_t i = 0; i < devices.GetN(); ++i) {
    const auto loss = ns3::CreateObject<ns3::RateErrorModel>();
    loss->SetUnit(ns3::RateErrorModel::ERROR_UNIT_PACKET);
    loss->SetRate(0.05);
    devices.Get(i)->SetAttribute("ReceiveErrorModel", ns3::PointerValue(loss));
  }
}

void run_once() {
  ns3::NodeContainer nodes;
  nodes.Create(2);
  ns3::PointToPointHelper link;
  link.SetDeviceAttribute("DataRate", ns3::StringValue("1Gbps"));
  link.SetChannelAttribute("Delay", ns3::StringValue("20ms"));
  const ns3::NetDeviceContainer devices = link.Install(nodes);
  ns3::InternetStackHelper().Install(nodes);
  const auto addresses = ns3::Ipv4AddressHelper("10.0.0.0", "255.255.255.0").Assign(devices);

  const auto server = ns3::Socket::CreateSocket(nodes.Get(1), ns3::TcpSocketFactory::GetTypeId());
  server->Bind(ns3::InetSocketAddress(ns3::Ipv4Address::GetAny(), 7000));
  server->Listen();
  server->SetAcceptCallback(
      ns3::MakeNullCallback<bool, ns3::Ptr<ns3::Socket>, const ns3::Address&>(),
      ns3::MakeCallback(on_accept));
  const auto client = ns3::Socket::CreateSocket(nodes.Get(0), ns3::TcpSocketFactory::GetTypeId());
  ns3::Simulator::ScheduleNow(
      [&] { client->Connect(ns3::InetSocketAddress(addresses.GetAddress(1), 7000)); });

  // The connection is open before loss begins, as in Squall.
  ns3::Simulator::Schedule(ns3::Seconds(1), begin_loss, devices);
  ns3::Simulator::Schedule(ns3::Seconds(1), send_next, client,
                           ns3::CreateObject<ns3::ExponentialRandomVariable>());
  ns3::Simulator::Stop(ns3::Seconds(91));
  ns3::Simulator::Run();
  ns3::Simulator::Destroy();
}

}  // namespace

int main(int argc, char** argv) {
  ns3::Config::SetDefault("ns3::TcpSocket::SegmentSize", ns3::UintegerValue(1448));
  ns3::Config::SetDefault("ns3::TcpSocketBase::MinRto", ns3::TimeValue(ns3::MilliSeconds(200)));
  for (long run = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1; run > 0; --run) {
    ns3::RngSeedManager::SetRun(static_cast<std::uint64_t>(run));
    run_once();
  }
  std::cout << messages_sent << ' ' << bytes_delivered / message_size << '\n';
}
