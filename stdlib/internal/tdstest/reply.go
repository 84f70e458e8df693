package tdstest

// The tokens of a stream (MS-TDS 2.2.7), and the bits of DONE's status.
const (
	tokenColumns, tokenError, tokenInfo, tokenLoginAck = 0x81, 0xAA, 0xAB, 0xAD
	tokenRow, tokenEnvChange, tokenDone                = 0xD1, 0xE3, 0xFD

	doneMore, doneError, doneCount, doneAttention = 0x01, 0x02, 0x10, 0x20
	doneSize                                      = 13

	changePacketSize, changeBegin, changeCommit, changeRollback = 4, 8, 9, 10
)

// Reply is the answer to one request, statement by statement.
type Reply struct {
	session *session
	tokens  []byte
	// lastDone is where the last DONE ends.
	lastDone int
	// Stall leaves the reply unfinished until the client cancels it, and Drop closes the
	// connection in its place.
	Stall, Drop bool
}

// Result adds a result.
func (r *Reply) Result(columns []Column, rows ...[][]byte) {
	r.tokens = appendNumber(append(r.tokens, tokenColumns), len(columns), 2)
	for _, c := range columns {
		flags := 1 // nullable
		if c.notNull {
			flags = 0
		}
		if r.tokens = c.appendTypeInfo(appendNumber(appendNumber(r.tokens, 0, 4), flags, 2)); c.isLegacy() {
			r.tokens = appendName(append(r.tokens, 1), "table", 2)
		}
		r.tokens = appendName(r.tokens, c.name, 1)
	}
	for _, row := range rows {
		r.tokens = append(r.tokens, tokenRow)
		for i, value := range row {
			r.tokens = columns[i].appendValue(r.tokens, value)
		}
	}
	r.done(doneCount, len(rows))
}

// Error adds a failed statement.
func (r *Reply) Error(number, line int, message string) {
	r.message(tokenError, number, 16, line, message)
	r.done(doneError, 0)
}

// Print adds a message.
func (r *Reply) Print(message string) { r.message(tokenInfo, 0, 0, 1, message) }

// Abort rolls the transaction back, as XACT_ABORT does.
func (r *Reply) Abort() {
	r.session.restore("")
	r.endTransaction(changeRollback)
}

func (r *Reply) endTransaction(how byte) {
	if r.session.savepoints != nil {
		r.sized(tokenEnvChange, append([]byte{how, 0, 8}, Int(1)...))
	}
	r.session.savepoints = nil
}

func (r *Reply) message(token byte, number int, class byte, line int, text string) {
	body := appendName(append(appendNumber(nil, number, 4), 1, class), text, 2)
	r.sized(token, appendNumber(append(body, 0, 0), line, 4))
}

func (r *Reply) sized(token byte, body []byte) {
	r.tokens = append(appendNumber(append(r.tokens, token), len(body), 2), body...)
}

func (r *Reply) done(status byte, count int) {
	r.tokens = append(append(r.tokens, tokenDone, status|doneMore, 0, 0, 0), Int(count)...)
	r.lastDone = len(r.tokens)
}

// finish makes the reply end in a DONE that announces no more.
func (r *Reply) finish() {
	if r.lastDone == 0 || r.lastDone < len(r.tokens) {
		r.done(0, 0)
	}
	r.tokens[r.lastDone-doneSize+1] &^= doneMore
}
