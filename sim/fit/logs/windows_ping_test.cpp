#include "squall/sim/fit/logs/read_log_test.hpp"

namespace squall::sim::log_test {
namespace {

const std::string windows_header = "\r\nPinging a.example [192.0.2.1] with 32 bytes of data:\r\n";
const std::string windows_reply = "Reply from 192.0.2.1: bytes=32 time=123ms TTL=57\r\n";

std::string windows_statistics(int sent, int received) {
  return fmt::format(
      "\r\nPing statistics for 192.0.2.1:\r\n    Packets: Sent = {}, Received = {}, Lost = 0 (0% "
      "loss),\r\n"
      "Approximate round trip times in milli-seconds:\r\n    Minimum = 0ms, Maximum = 9ms, Average "
      "= 5ms\r\n",
      sent, received);
}

}  // namespace

TEST(WindowsPing, WaitsOutATimeoutButNotAnError) {
  const auto log = read_log("C:\\>ping -t a.example\r\n" + windows_header + windows_reply +
                                "Request timed out.\r\nReply from 10.0.0.1: Destination host "
                                "unreachable.\r\nGeneral failure.\r\n"
                                "Reply from 192.0.2.1: bytes=32 time<1ms TTL=57\r\n" +
                                windows_statistics(5, 3) + "Control-C\r\n^C\r\nC:\\>",
                            {});
  EXPECT_EQ(log.format, "windows");
  EXPECT_EQ(story(log), "123 - - - 0");
  EXPECT_THAT(send_times(log), ElementsAre(0, 1000, 6000, 7000, 8000));
  EXPECT_THAT(log.remarks, ElementsAre(HasSubstr("5 s")));
}

TEST(WindowsPing, ReadsAnyLanguageInAnyCodePage) {
  for (const char* text :
       {// French in CP850, Russian in CP866, Chinese in GBK, and Japanese in Shift-JIS.
        "Envoi d'une requ\x88te 'Ping' 192.0.2.1 avec 32 octets de donn\x82"
        "es\xFF:\nD\x82lai d'attente d\x82pass\x82.\n"
        "R\x82ponse de 192.0.2.1\xFF: octets=32 temps=14 ms TTL=57\n",
        "\x8E\xA1\xAC\xA5\xAD 192.0.2.1 \xE1 32 "
        "\xA1\xA0\xA9\xE2:\n\x8F\xE0\xA5\xA2\xEB\xE8\xA5\xAD.\n"
        "\x8E\xE2\xA2\xA5\xE2 192.0.2.1: \xA1\xA0\xA9\xE2=32 \xA2\xE0\xA5\xAC\xEF=14\xAC\xE1 "
        "TTL=57\n",
        "Ping 192.0.2.1 32 \xD7\xD6\xBD\xDA:\n\xC7\xEB\xC7\xF3\xB3\xAC\xCA\xB1\xA1\xA3\n"
        "192.0.2.1 \xBB\xD8\xB8\xB4: \xD7\xD6\xBD\xDA=32 \xCA\xB1\xBC\xE4=14ms TTL=57\n",
        "192.0.2.1 ping 32 \x83\x6F\x83\x43\x83\x67:\n\x97\x76\x8B\x81\x81\x42\n"
        "192.0.2.1 \x89\x9E\x93\x9A: \x83\x6F\x83\x43\x83\x67 =32 \x8E\x9E\x8A\xD4 =14ms TTL=57\n",
        "Ping wird ausgeführt für 2001:db8::1 mit 32 Bytes Daten:\nAllgemeiner Fehler.\nAntwort "
        "von 2001:db8::1: Zeit=14ms \n"})
    EXPECT_EQ(story(text), "- 14") << text;
}

TEST(WindowsPing, ReadsPowerShellsUtf16EvenIfCutInALetter) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : windows_header + windows_reply + "Request timed out.\r\n") {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  EXPECT_EQ(story(little), "123 -");
  EXPECT_EQ(story(big), "123 -");
  EXPECT_EQ(story(little + "R"), "123 -");
  EXPECT_THAT(refusal(little + windows_reply), HasSubstr("another encoding"));
  EXPECT_THAT(refusal(windows_reply + little.substr(2)), HasSubstr("from line 2"));
}

TEST(WindowsPing, GoesOnAfterCtrlBreakAndStartsAgainAtAHeader) {
  EXPECT_EQ(story(windows_header + windows_reply + windows_statistics(1, 1) +
                  "Control-Break\r\nTijd om.\r\n" + windows_reply + "Tijd om.\r\n" +
                  windows_statistics(4, 2) + "Press any key to continue . . .\r\n" +
                  windows_header + windows_reply),
            "123 - 123 - | 123");
}

TEST(WindowsPing, UsesStampsWhereItHasThem) {
  const auto log = read_log(
      "01.05.2024 10:00:00 - " + windows_reply +
          "01.05.2024 10:00:02 - Request timed out.\r\n01.05.2024 10:00:04 - " + windows_reply,
      {});
  EXPECT_THAT(send_times(log), ElementsAre(0, 2000, 4000));
}

TEST(WindowsPing, NeverMakesALossOrAShorterTimeOfACutLine) {
  for (std::size_t size = 0; size < windows_reply.size(); ++size) {
    EXPECT_THAT(story(windows_header + windows_reply + windows_reply.substr(0, size)),
                testing::AnyOf("123", "123 123"))
        << size;
  }
}

}  // namespace squall::sim::log_test
