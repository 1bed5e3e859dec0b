// Go-back-N, one message to a datagram. A datagram is a kind, a 32-bit number and, for data, the
// message. An ACK holds the number that the receiver expects next.
using System;
using System.Collections.Generic;
using Squall;

class Protocol : Endpoint
{
    const byte Data = 0, Ack = 1;
    const int Header = 5, Mtu = 1200, QueueLimit = 1024;
    const long Millisecond = 1000000;

    // A hunt tries the edges, and tuning the other values.
    const string Description = @"{""options"": {
      ""window"": {""default"": 32, ""min"": 1, ""max"": 1024, ""edges"": [1, 2, 128], ""tune"": [8, 32, 128]},
      ""timeout_ms"": {""default"": 100, ""min"": 1, ""max"": 60000, ""edges"": [30, 2000], ""tune"": [50, 100, 200]}
    }}";

    readonly int window;
    readonly long timeout;
    readonly List<byte[]> queue = new List<byte[]>(); // Datagrams not yet acknowledged.
    uint oldest; // The number of the first of them.
    int sent; // How many of them are on the wire.
    uint expected;
    long due, timeouts;

    static void Main() => Host.Serve(Description, setup => new Protocol(setup));

    Protocol(Setup setup)
    {
        window = int.Parse(setup.Options["window"]);
        timeout = long.Parse(setup.Options["timeout_ms"]) * Millisecond;
        setup.Promises.Mtu = Mtu;
    }

    // Every class of message is carried as reliable.
    public override SendResult Send(long now, Message message, Outbox outbox)
    {
        if (message.Bytes.Length > Mtu - Header || queue.Count == QueueLimit) return SendResult.Refused;
        queue.Add(Datagram(Data, oldest + (uint)queue.Count, message.Bytes));
        FillWindow(now, outbox);
        return SendResult.Accepted;
    }

    public override void Receive(long now, long from, byte[] datagram, Outbox outbox)
    {
        if (datagram.Length < Header) return;
        uint number = BitConverter.ToUInt32(datagram, 1);
        if (datagram[0] == Data)
        {
            if (number == expected)
            {
                outbox.Deliver(datagram, Header, datagram.Length - Header);
                expected++;
            }
            outbox.Post(Datagram(Ack, expected, new byte[0]));
            return;
        }
        uint acked = number - oldest;
        if (acked == 0 || acked > sent) return;
        queue.RemoveRange(0, (int)acked);
        oldest = number;
        sent -= (int)acked;
        due = now + timeout;
        FillWindow(now, outbox);
    }

    public override long NextWake() => sent == 0 ? Never : due;

    public override void Tick(long now, Outbox outbox)
    {
        if (now < NextWake()) return;
        for (int i = 0; i < sent; i++) outbox.Post(queue[i], isResend: true);
        due = now + timeout;
        outbox.Count("timeouts", ++timeouts);
    }

    void FillWindow(long now, Outbox outbox)
    {
        if (sent == 0) due = now + timeout;
        while (sent < queue.Count && sent < window) outbox.Post(queue[sent++]);
    }

    static byte[] Datagram(byte kind, uint number, byte[] body)
    {
        var datagram = new byte[Header + body.Length];
        datagram[0] = kind;
        BitConverter.GetBytes(number).CopyTo(datagram, 1);
        body.CopyTo(datagram, Header);
        return datagram;
    }
}
