openapi: 3.0.3
info:
  title: lastseat-server
  version: 0.1.0
  description: >-
    Seat reservation. Any route may also answer 400 (malformed), 408, 413 or 431 (over a limit),
    429 or 503 (try again after Retry-After) or 500, each with a Refusal. Every GET route also
    answers HEAD.
servers:
  - url: http://127.0.0.1:8080
security:
  - user: []

paths:
  /api/bookings/holds:
    post:
      operationId: hold
      summary: Hold a seat, a group of seats, or units of counted stock
      parameters:
        - name: Idempotency-Key
          in: header
          description: A repeat gives the same booking, with 201 only while it is still held.
          schema: { type: string, maxLength: 255 }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one of seatCode, seatCodes and quantity, for a total of at most 99999999.
              required: [eventId]
              properties:
                eventId: { $ref: "#/components/schemas/Id" }
                seatCode: { $ref: "#/components/schemas/SeatCode" }
                seatCodes:
                  type: array
                  minItems: 1
                  maxItems: 100
                  uniqueItems: true
                  items: { $ref: "#/components/schemas/SeatCode" }
                quantity: { type: integer, minimum: 1, maximum: 100 }
            example: { eventId: 1, seatCode: A12 }
      responses:
        "201": { $ref: "#/components/responses/Booking" }
        "401": { $ref: "#/components/responses/NoUser" }
        "403": { $ref: "#/components/responses/NotAdmitted" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/KeyReused" }

  /api/bookings/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: getBooking
      summary: One's own booking, with its tickets
      responses:
        "200": { $ref: "#/components/responses/Booking" }
        "401": { $ref: "#/components/responses/NoUser" }
        "404": { $ref: "#/components/responses/NotFound" }
    delete:
      operationId: release
      summary: Give up a hold
      responses:
        "200": { $ref: "#/components/responses/Booking" }
        "401": { $ref: "#/components/responses/NoUser" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }

  /api/bookings/{id}/payment:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: pay
      summary: Start the booking's one payment, and confirm it if a payment method is given
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                paymentMethod: { type: string, example: pm_card_visa }
      responses:
        "200":
          description: The PaymentIntent at the provider.
          content:
            application/json:
              schema:
                type: object
                required: [paymentId]
                properties:
                  paymentId: { type: string }
                  clientSecret: { type: string }
                  paymentStatus:
                    type: string
                    description: With requires_action, the browser must complete 3-D Secure.
                    enum: [requires_payment_method, requires_action, processing, succeeded, canceled]
                  amount: { type: integer, description: In the currency's minor unit. }
        "401": { $ref: "#/components/responses/NoUser" }
        "402": { $ref: "#/components/responses/Declined" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "422": { $ref: "#/components/responses/PaymentRefused" }
        "501": { $ref: "#/components/responses/NoProvider" }

  /api/bookings/{id}/return:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: returnFromPaying
      summary: The buyer is back from paying, so the service asks the provider
      responses:
        "200": { $ref: "#/components/responses/Booking" }
        "401": { $ref: "#/components/responses/NoUser" }
        "404": { $ref: "#/components/responses/NotFound" }

  /api/webhooks/payments:
    post:
      operationId: receiveWebhook
      summary: A Stripe event
      security: [{ signature: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { type: object } } }
      responses:
        "200": { description: Handled or ignored. }
        "400": { $ref: "#/components/responses/BadSignature" }

  /api/events/{id}/seats:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: seatMap
      summary: The seat map, which may lag by the event's mapLag
      security: []
      responses:
        "200":
          description: Every seat. Counted stock has none.
          content:
            application/json:
              schema:
                type: object
                properties:
                  seats:
                    type: array
                    items:
                      type: object
                      required: [seatCode, available]
                      properties:
                        seatCode: { $ref: "#/components/schemas/SeatCode" }
                        available: { type: boolean }
        "404": { $ref: "#/components/responses/NotFound" }

  /api/events/{id}/queue:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: queue
      summary: Join the waiting room, or see one's place
      responses:
        "200":
          description: The visitor's place.
          content:
            application/json:
              schema:
                type: object
                required: [place, admitted, leaseEndsAt]
                properties:
                  place: { type: integer, description: Fixed on joining; lower is earlier. }
                  admitted: { type: boolean }
                  leaseEndsAt:
                    type: string
                    format: date-time
                    description: When the admission lapses, or the place unless the visitor asks again.
        "401": { $ref: "#/components/responses/NoUser" }
        "404": { $ref: "#/components/responses/NotFound" }
        "410": { $ref: "#/components/responses/SoldOut" }

  /api/admin/events:
    post:
      operationId: createEvent
      summary: Put an event on sale
      security: [{ admin: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one of seatCodes and capacity.
              additionalProperties: false
              properties:
                eventId: { type: integer, minimum: 1, description: The next free one by default. }
                seatCodes:
                  type: array
                  minItems: 1
                  uniqueItems: true
                  items: { $ref: "#/components/schemas/SeatCode" }
                capacity: { type: integer, minimum: 1, description: For a design with counted stock. }
                price:
                  type: integer
                  minimum: 30
                  maximum: 99999999
                  default: 5000
                  description: In the minor unit of the server's currency, and at least Stripe's minimum for it.
                holdFor: { type: string, pattern: &span '^([0-9]+(\.[0-9]+)?(us|ms|s|m|h))+$', default: 10m }
                limit: { type: integer, default: 0, description: Most seats for a buyer; 0 for any. }
                onDecline: { type: string, enum: [keep, release], default: keep }
                mapLag: { type: string, pattern: *span, default: 5s }
                roomSize: { type: integer, default: 0, description: 0 for no waiting room. }
                roomLease: { type: string, pattern: *span, default: 5m }
            example: { seatCodes: [A1, A2], holdFor: 90s }
      responses:
        "201":
          description: It is on sale.
          content:
            application/json:
              schema:
                type: object
                required: [eventId]
                properties:
                  eventId: { $ref: "#/components/schemas/Id" }
        "401": { $ref: "#/components/responses/BadToken" }
        "403": { $ref: "#/components/responses/AdminOff" }
        "409": { $ref: "#/components/responses/Conflict" }

  /api/admin/events/{id}/cancel:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: cancelEvent
      summary: Stop the sale, void every ticket and refund everyone
      security: [{ admin: [] }]
      responses: &refunding
        "200": { description: Done. }
        "202": { description: Recorded; the refunds follow. }
        "401": { $ref: "#/components/responses/BadToken" }
        "403": { $ref: "#/components/responses/AdminOff" }
        "404": { $ref: "#/components/responses/NotFound" }

  /api/admin/tickets/{id}/refund:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: refundTicket
      summary: Void a ticket, refund it and put its seat on sale again
      security: [{ admin: [] }]
      responses: *refunding

  /healthz:
    get:
      operationId: health
      summary: Whether the server is ready
      security: []
      responses:
        "200": { description: It is. }

components:
  securitySchemes:
    user:
      type: apiKey
      in: header
      name: X-User-Id
      description: Taken on trust, so it must come from a gateway that has authenticated the buyer.
    admin: { type: http, scheme: bearer, description: The value of LASTSEAT_ADMIN_TOKEN. }
    signature: { type: apiKey, in: header, name: Stripe-Signature }

  parameters:
    id: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }

  schemas:
    Id: { type: integer, format: int64, minimum: 1 }
    SeatCode: { type: string, minLength: 1, maxLength: 64 }
    Booking:
      type: object
      required: [bookingId, status, expiresAt, tickets]
      properties:
        bookingId: { $ref: "#/components/schemas/Id" }
        status:
          type: string
          enum: [held, sold, released, refunded]
          description: A hold that was cancelled, declined or left to expire is released.
        expiresAt: { type: string, format: date-time }
        tickets:
          type: array
          items:
            type: object
            required: [ticketId]
            properties:
              ticketId: { $ref: "#/components/schemas/Id" }
              seatCode: { $ref: "#/components/schemas/SeatCode" }
              voided: { type: boolean, default: false }
    Refusal:
      type: object
      required: [error]
      properties:
        error: { type: string, example: seat_taken }
        message: { type: string }

  responses:
    Booking:
      description: The booking.
      content: { application/json: { schema: { $ref: "#/components/schemas/Booking" } } }
    NoUser:
      description: X-User-Id is missing.
      content: &refusal { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    NotFound: { description: It does not exist or is someone else's., content: *refusal }
    Conflict: { description: "Too late: taken, sold, lapsed, cancelled or over the limit.", content: *refusal }
    KeyReused: { description: The key was first used for other seats., content: *refusal }
    NotAdmitted: { description: The waiting room has not let this buyer in., content: *refusal }
    SoldOut: { description: Nothing is left to wait for., content: *refusal }
    Declined: { description: The card was declined., content: *refusal }
    PaymentRefused: { description: The provider will not create this payment., content: *refusal }
    NoProvider: { description: The server was started without a provider., content: *refusal }
    BadSignature: { description: "The signature is missing, wrong or stale.", content: *refusal }
    BadToken: { description: The admin token is missing or wrong., content: *refusal }
    AdminOff: { description: No admin token is set., content: *refusal }
