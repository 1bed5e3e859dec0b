/* Squall's plug-in interface. A plug-in is a shared library that exports squall_plugin2_entry.
 *
 * One endpoint is one end of one connection. It must take time from `now` alone, and must not use
 * sockets, threads or unseeded randomness. Times are nanoseconds on its host's clock, which a hunt
 * may start weeks from 0. Pointers that it is given are valid only during the call. */
#ifndef SQUALL_PLUGIN_H
#define SQUALL_PLUGIN_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUALL_PLUGIN_ABI_2 2
#define SQUALL_NEVER INT64_MAX

enum squall_reliability { SQUALL_RELIABLE, SQUALL_UNRELIABLE, SQUALL_PASSENGER, SQUALL_CRITICAL };
/* After SQUALL_NOT_READY, Squall holds messages back until the endpoint notifies SQUALL_OPENED. */
enum squall_send_result { SQUALL_ACCEPTED, SQUALL_REFUSED, SQUALL_NOT_READY };
/* After any but the first, the connection is over and nothing more is promised. But SQUALL_CLOSED,
 * SQUALL_REJECTED after a delivery, and SQUALL_TIMED_OUT before `timeout` break `liveness`. */
enum squall_notice { SQUALL_OPENED, SQUALL_REJECTED, SQUALL_CLOSED, SQUALL_TIMED_OUT };

enum squall_promise { SQUALL_ARRIVES = 1, SQUALL_ONCE = 2, SQUALL_IN_ORDER = 4, SQUALL_INTACT = 8 };
enum squall_trait {
  SQUALL_BYTE_STREAM = 1,    /* Deliveries need not end where messages did. */
  SQUALL_DETECTS_DAMAGE = 2, /* Has a checksum, so a hunt may flip bits. */
  SQUALL_KEEPALIVE = 4,      /* Never falls silent. */
  SQUALL_PACKET_TIMEOUT = 8  /* `timeout` may also run on one packet, while others get through. */
};
/* Each endpoint then gets a copy of the library to itself. */
enum squall_flag { SQUALL_GLOBAL_STATE = 1 };

/* One key of the scenario's "options". A string's value is its text; any other is JSON. */
typedef struct squall_option {
  const char* name;
  const char* value;
} squall_option;

/* What the monitors hold an endpoint to. It comes filled in with the values shown. */
typedef struct squall_promises {
  uint32_t by_reliability[4]; /* All four squall_promise bits, for every class. */
  uint32_t traits;            /* None. */
  uint32_t mtu;               /* 1472: its largest datagram. */
  int64_t timeout;            /* SQUALL_NEVER: the shortest silence that may end a connection. */
  int64_t patience;           /* 4 minutes: the longest it needs to recover on a sound link. */
} squall_promises;

/* Only a client is told. Before SQUALL_SWITCH_ADDRESS its address has changed, and the old one is
 * dead. For the other two it notifies SQUALL_CLOSED; to reconnect, it then notifies SQUALL_OPENED
 * with a new session number. */
enum squall_command { SQUALL_SWITCH_ADDRESS, SQUALL_DISCONNECT, SQUALL_RECONNECT };

/* As an address to post to: the one that the other end had at the start. */
#define SQUALL_PEER 0
/* Makes a description's text of JSON that is written without escapes. */
#define SQUALL_JSON(...) #__VA_ARGS__

typedef struct squall_setup2 {
  int32_t is_server;
  uint32_t client;   /* Its number, from 0. A shared server must learn these from its clients. */
  uint32_t channels; /* How many the scenario uses; at least 1. */
  int64_t now;
  int64_t tick;  /* The host calls `tick` on multiples of this. */
  uint64_t seed; /* For random numbers. Each endpoint of each run has its own, below 2^63. */
  const squall_option* options; /* All that the description declares, already checked. */
  size_t option_count;
} squall_setup2;

/* Only a shared server needs `client`, here and in the outbox. Channels count from 0. */
typedef struct squall_message {
  const uint8_t* bytes;
  size_t size;
  uint32_t client;
  uint32_t channel;
  int32_t reliability;
} squall_message;

typedef struct squall_outbox2 squall_outbox2;
struct squall_outbox2 {
  /* `to` is SQUALL_PEER, or an address that `receive` has had. `is_resend` feeds the count of
   * retransmits. */
  void (*post)(squall_outbox2* out, uint64_t to, const uint8_t* bytes, size_t size,
               int32_t is_resend);
  void (*deliver)(squall_outbox2* out, uint32_t client, uint32_t channel, const uint8_t* bytes,
                  size_t size);
  /* Both ends give a session the same number, which is not 0 if there can be several. */
  void (*notify)(squall_outbox2* out, uint32_t client, int32_t notice, uint32_t session);
  /* Sets a counter, in any call. Its name has a to z, digits and underscores. */
  void (*count)(squall_outbox2* out, const char* name, uint64_t value);
};

typedef struct squall_plugin2 {
  uint32_t abi; /* SQUALL_PLUGIN_ABI_2 */
  uint32_t flags;
  /* A JSON object, with any of "options", "channels", "commands" and "shared_server". */
  const char* description;
  /* Returns NULL for bad options, and may point `error` at a message that outlives the call. */
  void* (*create)(const squall_setup2* setup, squall_promises* promises, const char** error);
  void (*destroy)(void* endpoint);
  /* Returns a squall_send_result. */
  int32_t (*send)(void* endpoint, int64_t now, const squall_message* message, squall_outbox2* out);
  void (*receive)(void* endpoint, int64_t now, uint64_t from, const uint8_t* bytes, size_t size,
                  squall_outbox2* out);
  void (*tick)(void* endpoint, int64_t now, squall_outbox2* out);
  /* No tick before this time would do anything: 0 for every tick, or SQUALL_NEVER. */
  int64_t (*next_wake)(const void* endpoint);
  /* Takes a squall_command. May be NULL if the description lists none. */
  void (*command)(void* endpoint, int64_t now, int32_t command, squall_outbox2* out);
} squall_plugin2;

__attribute__((visibility("default"))) const squall_plugin2* squall_plugin2_entry(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */
#endif
