// What the application did in each recorded scene.
#include <nlohmann/json.hpp>

#include "squall/properties/mercury_replay/stage.hpp"

namespace squall::mercury::replay {
namespace {

constexpr bool lost = true;
constexpr bool arrives = false;

/// Each of these datagrams holds a bundle of reliable messages, or only ACKs.
void take_turns(Stage& stage, std::size_t first, std::size_t last) {
  for (std::size_t datagram = first; datagram <= last; ++datagram)
    stage.say(datagram).send(datagram);
}

void basics(Stage& stage) {
  take_turns(stage, 0, 1);
  stage.say(2, "u").send(2);
  stage.say(3).send(3);
  stage.say(4, "p").send(4);
  stage.say(5, "c").send(5);
  stage.say(6).send(6);
}

void escapes(Stage& stage) {
  take_turns(stage, 0, 3);
  stage.say(5).send(4, 2);
  stage.say(7).send(6, 2);
  stage.send(8);
}

void piggybacks(Stage& stage) {
  stage.say(0, "rup").send(0);
  take_turns(stage, 1, 4);
  stage.say(5, "u").send(5);
  take_turns(stage, 6, 9);
}

void piggybacks_with_checksums(Stage& stage) {
  stage.say(0, "rup").send(0);
  stage.say_embedded(2, 1).flush_unrecorded('a', lost);
  stage.send_unrecorded('a', arrives);
  stage.send_unrecorded('a', arrives);
  stage.send(1);
  stage.say(2, "u").send(2);
  stage.send_unrecorded('a', arrives);
  stage.flush_unrecorded('b', arrives);
  stage.send(3);
}

void piggyback_edges(Stage& stage) {
  stage.say(0, "p").send(0);
  take_turns(stage, 1, 4);
  stage.send(5, 2);
}

void fragments(Stage& stage) {
  stage.say(2).send(0, 3);
  stage.send(3);
  stage.send(4);
  stage.say(6, "u").send(5, 2);
}

void indexed(Stage& stage) {
  take_turns(stage, 0, 2);
  stage.offload();
  take_turns(stage, 3, 5);
  stage.say(7).send(6, 2);
  stage.send(8, 2);
  stage.send(10, 2);
}

void off_channel(Stage& stage) {
  stage.say_off_channel(0, Reliability::unreliable);
  stage.send(0);
  stage.say_off_channel(1, Reliability::reliable);
  stage.send(1);
  stage.send(2);
}

void many_acks(Stage& stage) {
  for (int packet = 0; packet <= 260; ++packet) stage.send_unrecorded('a', packet == 0);
  take_turns(stage, 0, 1);
}

void split_bundle(Stage& stage) {
  stage.say_embedded(1, 0).flush_unrecorded('a', lost);
  stage.send_unrecorded('a', arrives);
  stage.flush_unrecorded('b', arrives);
  stage.say_unread(0, Reliability::unreliable).send(0, 2);
}

struct Scene {
  void (*script)(Stage&);
  std::uint32_t first_sequence = 0;
  std::uint32_t index = 0;
};

}  // namespace

std::vector<int> play(const Record& records, Quirks quirks) {
  const std::map<std::string, Scene> scenes{
      {"external-basics", {basics}},
      {"checksum-padding", {[](Stage& stage) { take_turns(stage, 0, 4); }}},
      {"escape", {escapes}},
      {"piggybacks", {piggybacks}},
      {"piggybacks-checksum", {piggybacks_with_checksums, 0x01020304}},
      {"piggyback-edges", {piggyback_edges}},
      {"requests", {[](Stage& stage) { take_turns(stage, 0, 1); }}},
      {"fragments", {fragments}},
      {"indexed", {indexed, 0, 0x0A0B0C0D}},
      {"off-channel", {off_channel}},
      {"many-acks", {many_acks}},
      {"wrap", {[](Stage& stage) { take_turns(stage, 0, 4); }, Seq::mask - 1}},
      {"trap4-fragment-wrap",
       {[](Stage& stage) { stage.say_unread(0, Reliability::reliable).send(0, 2); }, Seq::mask}},
      {"trap5-split-bundle", {split_bundle, 100}}};
  const auto scene = scenes.find(records.at(0).at("scene"));
  if (scene == scenes.end()) return {};
  Stage stage(records, quirks, Seq(scene->second.first_sequence), scene->second.index);
  scene->second.script(stage);
  return stage.matches();
}

}  // namespace squall::mercury::replay
