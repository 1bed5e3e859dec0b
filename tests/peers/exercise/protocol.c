/* As protocol.py. */
#include <stdlib.h>
#include <string.h>

#include "squall_plugin.h"

enum { HELLO = 255 };

// clang-format off
static const char description[] = SQUALL_JSON({"shared_server": true, "channels": 3,
  "options": {"mood": {"default": "glad"}}, "commands": ["switch_address", "disconnect", "reconnect"]});
// clang-format on

typedef struct {
  squall_setup2 setup;
  uint64_t addresses[8];
  uint8_t session;
  int64_t total;
} exercise;

static void* create(const squall_setup2* setup, squall_promises* promises, const char** error) {
  *error = "it is sad";
  exercise* self = strcmp(setup->options[0].value, "glad") == 0 ? calloc(1, sizeof *self) : NULL;
  if (self != NULL) self->setup = *setup;
  for (int i = 0; i < 4; ++i) promises->by_reliability[i] = SQUALL_INTACT;
  promises->mtu = 300;
  return self;
}

static void note(exercise* self, int64_t value, squall_outbox2* out) {
  self->total = (self->total * 31 + value) % 1000003;
  out->count(out, "total", (uint64_t)self->total);
}

static void greet(const exercise* self, squall_outbox2* out) {
  const uint8_t hello[] = {(uint8_t)self->setup.client, HELLO, self->session};
  out->post(out, SQUALL_PEER, hello, sizeof hello, 0);
}

static void open_session(exercise* self, squall_outbox2* out) {
  out->notify(out, 0, SQUALL_OPENED, ++self->session);
  greet(self, out);
}

static int32_t send_message(void* state, int64_t now, const squall_message* message,
                            squall_outbox2* out) {
  exercise* self = state;
  const uint64_t to = self->addresses[message->client];
  if (self->setup.is_server && to == SQUALL_PEER) return SQUALL_NOT_READY;
  note(self, now + message->reliability, out);
  uint8_t datagram[1000] = {(uint8_t)message->client, (uint8_t)message->channel};
  memcpy(datagram + 2, message->bytes, message->size);
  out->post(out, to, datagram, 2 + message->size, message->channel == 1);
  return SQUALL_ACCEPTED;
}

static void receive(void* state, int64_t now, uint64_t from, const uint8_t* bytes, size_t size,
                    squall_outbox2* out) {
  (void)now;
  if (bytes[1] != HELLO) {
    out->deliver(out, bytes[0], bytes[1], bytes + 2, size - 2);
    return;
  }
  ((exercise*)state)->addresses[bytes[0]] = from;
  out->notify(out, bytes[0], SQUALL_OPENED, bytes[2]);
}

static int64_t next_wake(const void* state) {
  const exercise* self = state;
  return self->setup.is_server || self->session > 0 ? SQUALL_NEVER : 0;
}

static void tick(void* state, int64_t now, squall_outbox2* out) {
  (void)now;
  exercise* self = state;
  note(self, (int64_t)(self->setup.seed % 1000), out);
  note(self, self->setup.now, out);
  note(self, self->setup.tick, out);
  note(self, self->setup.channels, out);
  open_session(self, out);
}

static void obey(void* state, int64_t now, int32_t command, squall_outbox2* out) {
  (void)now;
  exercise* self = state;
  note(self, command, out);
  if (command == SQUALL_SWITCH_ADDRESS) {
    greet(self, out);
    return;
  }
  out->notify(out, 0, SQUALL_CLOSED, self->session);
  if (command == SQUALL_RECONNECT) open_session(self, out);
}

const squall_plugin2* squall_plugin2_entry(void) {
  static const squall_plugin2 plugin = {SQUALL_PLUGIN_ABI_2, 0,       description, create,    free,
                                        send_message,        receive, tick,        next_wake, obey};
  return &plugin;
}
