/* Go-back-N, one message to a datagram. A datagram is a kind, a 32-bit number and, for data, the
 * message. An ACK holds the number that the receiver expects next. */
#include <stdlib.h>
#include <string.h>

#include "squall_plugin.h"

enum { DATA, ACK };
enum { HEADER = 5, MTU = 1200, QUEUE_LIMIT = 1024, MILLISECOND = 1000000 };

/* A hunt tries the edges, and tuning the other values. */
// clang-format off
static const char description[] = SQUALL_JSON({"options": {
  "window": {"default": 32, "min": 1, "max": 1024, "edges": [1, 2, 128], "tune": [8, 32, 128]},
  "timeout_ms": {"default": 100, "min": 1, "max": 60000, "edges": [30, 2000], "tune": [50, 100, 200]}
}});
// clang-format on

typedef struct {
  uint8_t* bytes;
  size_t size;
} datagram;

typedef struct {
  uint32_t window;
  int64_t timeout;
  datagram queue[QUEUE_LIMIT]; /* Those not yet acknowledged, by number. */
  uint32_t oldest;             /* The number of the first of them. */
  uint32_t queued;
  uint32_t sent; /* How many of them are on the wire. */
  uint32_t expected;
  int64_t due;
  uint64_t timeouts;
} endpoint;

static long option(const squall_setup2* setup, const char* name) {
  size_t i = 0;
  while (strcmp(setup->options[i].name, name) != 0) ++i;
  return strtol(setup->options[i].value, NULL, 10);
}

static void* create(const squall_setup2* setup, squall_promises* promises, const char** error) {
  endpoint* self = calloc(1, sizeof *self);
  if (self == NULL) {
    *error = "out of memory";
    return NULL;
  }
  self->window = (uint32_t)option(setup, "window");
  self->timeout = option(setup, "timeout_ms") * MILLISECOND;
  promises->mtu = MTU;
  return self;
}

static datagram* queued(endpoint* self, uint32_t place) {
  return &self->queue[(self->oldest + place) % QUEUE_LIMIT];
}

static void destroy(void* state) {
  endpoint* self = state;
  for (uint32_t i = 0; i < self->queued; ++i) free(queued(self, i)->bytes);
  free(self);
}

static void post(endpoint* self, uint32_t place, int32_t is_resend, squall_outbox2* out) {
  out->post(out, SQUALL_PEER, queued(self, place)->bytes, queued(self, place)->size, is_resend);
}

static void fill_window(endpoint* self, int64_t now, squall_outbox2* out) {
  if (self->sent == 0) self->due = now + self->timeout;
  while (self->sent < self->queued && self->sent < self->window) post(self, self->sent++, 0, out);
}

/* Every class of message is carried as reliable. */
static int32_t send_message(void* state, int64_t now, const squall_message* message,
                            squall_outbox2* out) {
  endpoint* self = state;
  if (message->size > MTU - HEADER || self->queued == QUEUE_LIMIT) return SQUALL_REFUSED;
  const uint32_t number = self->oldest + self->queued;
  const datagram made = {malloc(HEADER + message->size), HEADER + message->size};
  if (made.bytes == NULL) return SQUALL_REFUSED;
  made.bytes[0] = DATA;
  memcpy(made.bytes + 1, &number, 4);
  memcpy(made.bytes + HEADER, message->bytes, message->size);
  *queued(self, self->queued++) = made;
  fill_window(self, now, out);
  return SQUALL_ACCEPTED;
}

static void receive(void* state, int64_t now, uint64_t from, const uint8_t* bytes, size_t size,
                    squall_outbox2* out) {
  endpoint* self = state;
  uint32_t number = 0;
  if (size < HEADER) return;
  memcpy(&number, bytes + 1, 4);
  if (bytes[0] == DATA) {
    if (number == self->expected) {
      out->deliver(out, 0, 0, bytes + HEADER, size - HEADER);
      ++self->expected;
    }
    uint8_t ack[HEADER] = {ACK};
    memcpy(ack + 1, &self->expected, 4);
    out->post(out, from, ack, sizeof ack, 0);
    return;
  }
  const uint32_t acked = number - self->oldest;
  if (acked == 0 || acked > self->sent) return;
  for (uint32_t i = 0; i < acked; ++i) free(queued(self, i)->bytes);
  self->oldest = number;
  self->queued -= acked;
  self->sent -= acked;
  self->due = now + self->timeout;
  fill_window(self, now, out);
}

static int64_t next_wake(const void* state) {
  const endpoint* self = state;
  return self->sent == 0 ? SQUALL_NEVER : self->due;
}

static void tick(void* state, int64_t now, squall_outbox2* out) {
  endpoint* self = state;
  if (now < next_wake(self)) return;
  for (uint32_t i = 0; i < self->sent; ++i) post(self, i, 1, out);
  self->due = now + self->timeout;
  out->count(out, "timeouts", ++self->timeouts);
}

const squall_plugin2* squall_plugin2_entry(void) {
  static const squall_plugin2 plugin = {.abi = SQUALL_PLUGIN_ABI_2,
                                        .description = description,
                                        .create = create,
                                        .destroy = destroy,
                                        .send = send_message,
                                        .receive = receive,
                                        .tick = tick,
                                        .next_wake = next_wake};
  return &plugin;
}
