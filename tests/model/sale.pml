/* The twin of model/spec/specification.cpp, written apart from it so that SPIN can count its states.
 * There is one process and each action is one d_step, so SPIN's states are exactly the sale's.
 * Set BUYERS, ORDERS_EACH, SEATS, MAX_GROUP, LIMIT, COUNTED, CANCELLATION and TICKET_REFUNDS with
 * -D. It has room for six orders, five seats and groups of three. */

#define ORDERS (BUYERS * ORDERS_EACH)

#define UNPLACED 0
#define HELD 1
#define SOLD 2
#define ENDED 3

#define UNPAID 0
#define PAYING 1
#define PAID 2
#define OWED 3
#define REFUNDED 4

byte phase[ORDERS];
byte funds[ORDERS];
byte balance[ORDERS];
byte stock[ORDERS];
byte taken;
bool cancelled;

#define SIZE(s) (((s) & 1) + ((s) >> 1 & 1) + ((s) >> 2 & 1) + ((s) >> 3 & 1) + ((s) >> 4 & 1))
#define UNITS(o) ((phase[o] == HELD || phase[o] == SOLD) -> SIZE(stock[o]) : 0)

#if LIMIT == 0
#define WITHIN_LIMIT(o, s) 1
#elif ORDERS_EACH == 1
#define WITHIN_LIMIT(o, s) (SIZE(s) <= LIMIT)
#elif ORDERS_EACH == 2
#define WITHIN_LIMIT(o, s) (SIZE(s) + UNITS(o ^ 1) <= LIMIT)
#else
#error "with a limit, a buyer may place one or two orders"
#endif

#if COUNTED
#define IS_FREE(s) (taken + SIZE(s) <= SEATS)
#define TAKE(s) taken = taken + SIZE(s)
#define GIVE_BACK(s) taken = taken - SIZE(s)
#else
#define IS_FREE(s) ((taken & (s)) == 0)
#define TAKE(s) taken = taken | (s)
#define GIVE_BACK(s) assert((taken & (s)) == (s)); taken = taken & ~(s)
#endif

#define CAN_TAKE(o, s) (!cancelled && IS_FREE(s) && WITHIN_LIMIT(o, s))

/* Only the choices that the bounds allow are written out, so that SPIN tests no idle guards. */
#define HOLD(o, s) \
  :: d_step { phase[o] == UNPLACED && CAN_TAKE(o, s) -> TAKE(s); stock[o] = s; phase[o] = HELD }

#if SEATS >= 2 && MAX_GROUP >= 2
#define PAIR(o, s) HOLD(o, s)
#else
#define PAIR(o, s)
#endif
#if SEATS >= 3 && MAX_GROUP >= 3
#define TRIO(o, s) HOLD(o, s)
#else
#define TRIO(o, s)
#endif

/* The groups that end at each seat. */
#if SEATS >= 2 && !COUNTED
#define SEAT_2(o) HOLD(o, 2)
#else
#define SEAT_2(o)
#endif
#if SEATS >= 3 && !COUNTED
#define SEAT_3(o) HOLD(o, 4) PAIR(o, 6)
#else
#define SEAT_3(o)
#endif
#if SEATS >= 4 && !COUNTED
#define SEAT_4(o) HOLD(o, 8) PAIR(o, 12) TRIO(o, 14)
#else
#define SEAT_4(o)
#endif
#if SEATS >= 5 && !COUNTED
#define SEAT_5(o) HOLD(o, 16) PAIR(o, 24) TRIO(o, 28)
#else
#define SEAT_5(o)
#endif
#define HOLDS(o) HOLD(o, 1) PAIR(o, 3) TRIO(o, 7) SEAT_2(o) SEAT_3(o) SEAT_4(o) SEAT_5(o)

#if TICKET_REFUNDS && MAX_GROUP > 1
/* Of counted stock, the highest bit stands for any unit. */
#define PART(o, s) \
  :: d_step { phase[o] == SOLD && (stock[o] & s) && stock[o] != s && (!COUNTED || stock[o] < 2 * s) -> \
              GIVE_BACK(s); stock[o] = stock[o] ^ s; balance[o]-- }
#define PARTS(o) PART(o, 1) PART(o, 2) PART(o, 4) PART(o, 8) PART(o, 16)
#else
#define PARTS(o)
#endif

#if TICKET_REFUNDS || CANCELLATION
#define REVOKE(o) \
  :: d_step { phase[o] == SOLD && (TICKET_REFUNDS || cancelled) -> \
              GIVE_BACK(stock[o]); phase[o] = ENDED; funds[o] = OWED }
#else
#define REVOKE(o)
#endif

/* Expiry and release lead to the same state, so one action stands for both. */
#define ORDER(o) \
  HOLDS(o) PARTS(o) REVOKE(o) \
  :: d_step { phase[o] == HELD -> GIVE_BACK(stock[o]); phase[o] = ENDED } \
  :: d_step { phase[o] == HELD && funds[o] == UNPAID -> funds[o] = PAYING } \
  :: d_step { funds[o] == PAYING -> funds[o] = UNPAID } \
  :: d_step { funds[o] == PAYING -> funds[o] = PAID; balance[o] = SIZE(stock[o]) } \
  :: d_step { phase[o] == HELD && funds[o] == PAID && !cancelled -> phase[o] = SOLD } \
  :: d_step { phase[o] == ENDED && funds[o] == PAID && CAN_TAKE(o, stock[o]) -> \
              TAKE(stock[o]); phase[o] = SOLD } \
  :: d_step { phase[o] == ENDED && funds[o] == PAID -> funds[o] = OWED } \
  :: d_step { funds[o] == OWED -> assert(balance[o] == SIZE(stock[o])); \
              funds[o] = REFUNDED; balance[o] = 0 }

active proctype sale() {
end:
  do
  ORDER(0)
#if ORDERS > 1
  ORDER(1)
#endif
#if ORDERS > 2
  ORDER(2)
#endif
#if ORDERS > 3
  ORDER(3)
#endif
#if ORDERS > 4
  ORDER(4)
#endif
#if ORDERS > 5
  ORDER(5)
#endif
#if CANCELLATION
  :: d_step { !cancelled -> cancelled = true }
#endif
  od
}
