// Serves endpoints to Squall on standard input and output, by version 1 of its process protocol.
// There is no need to change this file.
using System;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Squall
{
    public enum Reliability { Reliable, Unreliable, Passenger, Critical }

    // After NotReady, Squall holds messages back until the endpoint notifies Opened.
    public enum SendResult { Accepted, Refused, NotReady }

    public enum Notice { Opened, Rejected, Closed, TimedOut }

    public enum Command { SwitchAddress, Disconnect, Reconnect }

    [Flags]
    public enum Promise { Arrives = 1, Once = 2, InOrder = 4, Intact = 8, All = 15 }

    [Flags]
    public enum Traits { None = 0, ByteStream = 1, DetectsDamage = 2, Keepalive = 4, PacketTimeout = 8 }

    // What the monitors hold an endpoint to.
    public class Promises
    {
        public Promise Reliable = Promise.All, Unreliable = Promise.All;
        public Promise Passenger = Promise.All, Critical = Promise.All;
        public Traits Traits = Traits.None;
        public long Mtu = 1472; // Its largest datagram.
        public long Timeout = Endpoint.Never; // The shortest silence that may end a connection.
        public long Patience = 240000000000; // The longest it needs to recover on a sound link.
    }

    public class Setup
    {
        public long Now, Tick;
        public long Seed; // For random numbers. Each endpoint of each run has its own.
        public bool IsServer;
        public int Client, Channels;
        public readonly Dictionary<string, string> Options = new Dictionary<string, string>();
        public readonly Promises Promises = new Promises(); // For the endpoint to change.
    }

    public struct Message
    {
        public byte[] Bytes;
        public int Client, Channel;
        public Reliability Reliability;
    }

    // Throw this from an endpoint's constructor.
    public class BadOptions : Exception
    {
        public BadOptions(string reason) : base(reason) { }
    }

    // One end of one connection. Times are nanoseconds, and must come from `now` alone. One program
    // serves many endpoints and runs, so keep no state in static fields.
    public abstract class Endpoint
    {
        public const long Never = long.MaxValue;

        public abstract SendResult Send(long now, Message message, Outbox outbox);
        public abstract void Receive(long now, long from, byte[] datagram, Outbox outbox);
        public abstract void Tick(long now, Outbox outbox);
        // No tick before this time would do anything: 0 for every tick, or Never.
        public virtual long NextWake() => 0;
        public virtual void Obey(long now, Command command, Outbox outbox) { }
    }

    // Only a shared server needs `client`. `to` is an address that Receive has had; 0 is the one that
    // the other end had at the start.
    public class Outbox
    {
        internal readonly BinaryWriter Writer = new BinaryWriter(new BufferedStream(Console.OpenStandardOutput()));
        internal static readonly byte[] None = new byte[0];

        public void Post(byte[] datagram, bool isResend = false, long to = 0) =>
            Post(datagram, 0, datagram.Length, isResend, to);

        public void Post(byte[] bytes, int offset, int count, bool isResend = false, long to = 0) =>
            Write(129, new ArraySegment<byte>(bytes, offset, count), to, isResend ? 1 : 0);

        public void Deliver(byte[] bytes, int offset, int count, int channel = 0, int client = 0) =>
            Write(130, new ArraySegment<byte>(bytes, offset, count), client, channel);

        public void Notify(Notice notice, uint session = 0, int client = 0) =>
            Write(131, "", client, (long)notice, session);

        public void Count(string name, long value) => Write(132, name, value);

        internal void Write(ushort kind, string text, params long[] numbers) =>
            Write(kind, new ArraySegment<byte>(text == "" ? None : Encoding.UTF8.GetBytes(text)), numbers);

        void Write(ushort kind, ArraySegment<byte> bytes, params long[] numbers)
        {
            Writer.Write(kind);
            Writer.Write((ushort)numbers.Length);
            Writer.Write(bytes.Count);
            foreach (long number in numbers) Writer.Write(number);
            Writer.Write(bytes.Array, bytes.Offset, bytes.Count);
        }
    }

    public static class Host
    {
        enum Request { Hello = 1, Create, Destroy, Send, Receive, Tick, Command }

        const ushort Done = 128, Promised = 133;

        public static void Serve(string description, Func<Setup, Endpoint> create)
        {
            var input = new BinaryReader(new BufferedStream(Console.OpenStandardInput()));
            var outbox = new Outbox();
            var endpoints = new Dictionary<long, Endpoint>();
            Console.SetOut(Console.Error); // Standard output carries the replies.
            AppDomain.CurrentDomain.UnhandledException += (sender, fault) =>
            {
                Console.Error.WriteLine(fault.ExceptionObject); // Mono would print it twice.
                Environment.Exit(1);
            };
            for (byte[] header; (header = input.ReadBytes(8)).Length == 8; outbox.Writer.Flush())
            {
                var request = (Request)BitConverter.ToUInt16(header, 0);
                var numbers = new long[BitConverter.ToUInt16(header, 2)];
                for (int i = 0; i < numbers.Length; i++) numbers[i] = input.ReadInt64();
                byte[] bytes = input.ReadBytes(BitConverter.ToInt32(header, 4));

                if (request == Request.Hello) outbox.Write(Done, description, 1, 0);
                else if (request == Request.Create) endpoints[numbers[0]] = Create(create, numbers, bytes, outbox);
                else if (request == Request.Destroy) endpoints.Remove(numbers[0]);
                else Call(endpoints[numbers[0]], request, numbers, bytes, outbox);
            }
        }

        static Endpoint Create(Func<Setup, Endpoint> create, long[] numbers, byte[] bytes, Outbox outbox)
        {
            var setup = new Setup
            {
                Now = numbers[1], IsServer = numbers[2] != 0, Client = (int)numbers[3],
                Channels = (int)numbers[4], Tick = numbers[5], Seed = numbers[6]
            };
            string[] words = Encoding.UTF8.GetString(bytes).Split('\0');
            for (int i = 0; i + 1 < words.Length; i += 2) setup.Options[words[i]] = words[i + 1];
            try
            {
                Endpoint endpoint = create(setup);
                Promises made = setup.Promises;
                outbox.Write(Promised, "", (long)made.Reliable, (long)made.Unreliable, (long)made.Passenger,
                             (long)made.Critical, (long)made.Traits, made.Mtu, made.Timeout, made.Patience);
                outbox.Write(Done, "", 0, endpoint.NextWake());
                return endpoint;
            }
            catch (BadOptions refusal)
            {
                outbox.Write(Done, refusal.Message, 1, 0);
                return null;
            }
        }

        static void Call(Endpoint endpoint, Request request, long[] numbers, byte[] bytes, Outbox outbox)
        {
            long now = numbers[1];
            var result = SendResult.Accepted;
            if (request == Request.Send)
            {
                var message = new Message
                {
                    Bytes = bytes, Client = (int)numbers[2], Channel = (int)numbers[3],
                    Reliability = (Reliability)numbers[4]
                };
                result = endpoint.Send(now, message, outbox);
            }
            else if (request == Request.Receive) endpoint.Receive(now, numbers[2], bytes, outbox);
            else if (request == Request.Tick) endpoint.Tick(now, outbox);
            else endpoint.Obey(now, (Command)numbers[2], outbox);
            outbox.Write(Done, "", (long)result, endpoint.NextWake());
        }
    }
}
