// As protocol.py.
using System.Collections.Generic;
using System.Linq;
using Squall;

class Exercise : Endpoint
{
    const byte Hello = 255;
    const string Description = @"{""shared_server"": true, ""channels"": 3, ""options"": {""mood"": {""default"": ""glad""}},
        ""commands"": [""switch_address"", ""disconnect"", ""reconnect""]}";

    readonly Setup setup;
    readonly Dictionary<int, long> addresses = new Dictionary<int, long>();
    byte session;
    long total;

    static void Main() => Host.Serve(Description, setup => new Exercise(setup));

    Exercise(Setup given)
    {
        setup = given;
        if (setup.Options["mood"] != "glad") throw new BadOptions("it is " + setup.Options["mood"]);
        Promises promises = setup.Promises;
        promises.Reliable = promises.Unreliable = promises.Passenger = promises.Critical = Promise.Intact;
        promises.Mtu = 300;
    }

    void Note(long value, Outbox outbox) => outbox.Count("total", total = (total * 31 + value) % 1000003);

    void Greet(Outbox outbox) => outbox.Post(new[] { (byte)setup.Client, Hello, session });

    void Open(Outbox outbox)
    {
        outbox.Notify(Notice.Opened, ++session);
        Greet(outbox);
    }

    public override SendResult Send(long now, Message message, Outbox outbox)
    {
        if (!addresses.TryGetValue(message.Client, out long to) && setup.IsServer) return SendResult.NotReady;
        Note(now + (long)message.Reliability, outbox);
        byte[] head = { (byte)message.Client, (byte)message.Channel };
        outbox.Post(head.Concat(message.Bytes).ToArray(), message.Channel == 1, to);
        return SendResult.Accepted;
    }

    public override void Receive(long now, long from, byte[] datagram, Outbox outbox)
    {
        if (datagram[1] != Hello)
        {
            outbox.Deliver(datagram, 2, datagram.Length - 2, datagram[1], datagram[0]);
            return;
        }
        addresses[datagram[0]] = from;
        outbox.Notify(Notice.Opened, datagram[2], datagram[0]);
    }

    public override long NextWake() => setup.IsServer || session > 0 ? Never : 0;

    public override void Tick(long now, Outbox outbox)
    {
        foreach (long value in new[] { setup.Seed % 1000, setup.Now, setup.Tick, setup.Channels }) Note(value, outbox);
        Open(outbox);
    }

    public override void Obey(long now, Command command, Outbox outbox)
    {
        Note((long)command, outbox);
        if (command == Command.SwitchAddress) Greet(outbox);
        else outbox.Notify(Notice.Closed, session);
        if (command == Command.Reconnect) Open(outbox);
    }
}
