/* A whole reliable protocol as a Squall plug-in: go-back-N, one message to a datagram.
 *
 * A datagram is a kind, a 32-bit number and, for data, the message. An ACK holds the number that
 * the receiver expects next. Built with -DSTALLS or -DWRAPS, it has a bug to hunt. */
#include <squall_plugin.h>
#include <stdlib.h>
#include <string.h>

enum { DATA, ACK };
enum { HEADER = 5, MTU = 1200, SLOTS = 256, WINDOW = 32, MILLISECOND = 1000000 };

typedef struct {
  uint8_t bytes[MTU];
  size_t size;
} datagram;

typedef struct {
  datagram queue[SLOTS]; /* By number, from `oldest` up to `next`. */
  uint32_t oldest, unsent, next, expected;
  int64_t timeout, due;
  int retries;
} endpoint;

static void* create(const squall_setup2* setup, squall_promises* promises, const char** error) {
  (void)error;
  const long timeout_ms = strtol(setup->options[0].value, NULL, 10);
  promises->mtu = MTU;
  endpoint* self = calloc(1, sizeof *self);
  if (self != NULL) self->timeout = timeout_ms * MILLISECOND;
  return self;
}

static void post(endpoint* self, uint32_t number, int32_t is_resend, squall_outbox2* out) {
  const datagram* queued = &self->queue[number % SLOTS];
  out->post(out, SQUALL_PEER, queued->bytes, queued->size, is_resend);
}

static void fill_window(endpoint* self, int64_t now, squall_outbox2* out) {
  if (self->unsent == self->oldest) self->due = now + self->timeout;
  while (self->unsent != self->next && self->unsent - self->oldest < WINDOW)
    post(self, self->unsent++, 0, out);
}

static int32_t send_message(void* state, int64_t now, const squall_message* message,
                            squall_outbox2* out) {
  const int32_t reliability = message->reliability;
  const size_t size = message->size;
  (void)reliability; /* Every class is carried as reliable. */
  endpoint* self = state;
  if (size > MTU - HEADER || self->next - self->oldest == SLOTS) return SQUALL_REFUSED;
  datagram* queued = &self->queue[self->next % SLOTS];
  queued->bytes[0] = DATA;
  memcpy(queued->bytes + 1, &self->next, 4);
  memcpy(queued->bytes + HEADER, message->bytes, size);
  queued->size = HEADER + size;
  ++self->next;
  fill_window(self, now, out);
  return SQUALL_ACCEPTED;
}

static void receive(void* state, int64_t now, uint64_t from, const uint8_t* bytes, size_t size,
                    squall_outbox2* out) {
  endpoint* self = state;
  (void)from;
  uint32_t number = 0;
  if (size < HEADER) return;
  memcpy(&number, bytes + 1, 4);
#ifdef WRAPS
  /* The bug: only 16 bits of the number are read, and it is compared as if it had all 32. */
  number = (uint16_t)number;
#endif
  if (bytes[0] == DATA) {
    if (number == self->expected) {
      out->deliver(out, 0, 0, bytes + HEADER, size - HEADER);
      ++self->expected;
    }
    uint8_t ack[HEADER] = {ACK};
    memcpy(ack + 1, &self->expected, 4);
    out->post(out, SQUALL_PEER, ack, sizeof ack, 0);
  } else if (number != self->oldest && number - self->oldest <= self->unsent - self->oldest) {
    self->oldest = number;
    self->due = now + self->timeout;
    self->retries = 0;
    fill_window(self, now, out);
  }
}

static int64_t next_wake(const void* state) {
  const endpoint* self = state;
#ifdef STALLS
  /* The bug: it gives up resending, yet the connection stays open. */
  if (self->retries >= 8) return SQUALL_NEVER;
#endif
  return self->oldest == self->unsent ? SQUALL_NEVER : self->due;
}

static void tick(void* state, int64_t now, squall_outbox2* out) {
  endpoint* self = state;
  if (now < next_wake(self)) return;
  for (uint32_t number = self->oldest; number != self->unsent; ++number) post(self, number, 1, out);
  self->due = now + self->timeout;
  ++self->retries;
}

const squall_plugin2* squall_plugin2_entry(void) {
  static const char description[] =
      "{\"options\": {\"timeout_ms\": {\"default\": 100, \"min\": 1, \"max\": 60000}}}";
  static const squall_plugin2 plugin = {SQUALL_PLUGIN_ABI_2, 0,       description, create,    free,
                                        send_message,        receive, tick,        next_wake, NULL};
  return &plugin;
}
