package tdstest

import (
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"strings"
)

type session struct {
	server *Server
	conn   net.Conn
	// savepoints holds the length of each table, by savepoint, and under "" when the transaction began.
	savepoints map[string][]int
	// loading is the table of the INSERT BULK whose rows are due.
	loading *Table
}

func (s *session) serve() {
	defer s.conn.Close()
	defer s.restore("")
	for {
		kind, message, err := readMessage(s.conn)
		if err != nil {
			return
		}
		if kind == packetPrelogin {
			if s.prelogin() != nil {
				return
			}
			continue
		}
		r := &Reply{session: s}
		s.answer(kind, &cursor{message}, r)
		ends := !r.Stall && !r.Drop
		if ends {
			r.finish()
		}
		if writeMessage(s.conn, packetReply, r.tokens, ends) != nil || r.Drop {
			return
		}
	}
}

func (s *session) prelogin() error {
	const optionEncryption, encryptOn, encryptNotSupported, terminator = 1, 1, 2, 0xFF
	offer := byte(encryptNotSupported)
	if s.server.TLS != nil {
		offer = encryptOn
	}
	if err := writeMessage(s.conn, packetReply, []byte{optionEncryption, 0, 6, 0, 1, terminator, offer}, true); err != nil || s.server.TLS == nil {
		return err
	}
	carrier := &handshakeConn{Conn: s.conn}
	secured := tls.Server(carrier, s.server.TLS)
	err := secured.Handshake()
	s.conn, carrier.over = secured, true
	return err
}

func (s *session) answer(kind byte, in *cursor, r *Reply) {
	defer func() {
		if problem := recover(); problem != nil {
			r.Error(4002, 1, fmt.Sprint("The incoming TDS stream is incorrect: ", problem))
		}
	}()
	table := s.loading
	s.loading = nil
	switch {
	case kind == packetAttention:
		r.done(doneAttention, 0)
	case (kind == packetBulk) != (table != nil):
		panic("INSERT BULK and its rows must follow each other")
	case kind == packetBulk:
		s.load(table, in, r)
	case kind == packetLogin:
		s.login(in.rest, r)
	default:
		s.run(readRequest(kind, in), r)
	}
}

// login reads LOGIN7 (MS-TDS 2.2.6.4).
func (s *session) login(message []byte, r *Reply) {
	field := func(at, unit int) []byte {
		return message[le.Uint16(message[at:]):][:unit*int(le.Uint16(message[at+2:]))]
	}
	password := field(44, 2)
	for i, b := range password {
		password[i] = (b^0xA5)<<4 | (b^0xA5)>>4
	}
	login := Login{
		User: fromUTF16(field(40, 2)), Password: fromUTF16(password), App: fromUTF16(field(48, 2)), Database: fromUTF16(field(68, 2)),
		PacketSize: int(le.Uint32(message[8:])), SSPI: field(78, 1),
	}
	_, login.Encrypted = s.conn.(*tls.Conn)
	s.server.locked(func() { s.server.logins = append(s.server.logins, login) })
	if login.Password == "wrong" {
		r.Error(18456, 1, "Login failed for user '"+login.User+"'.")
		return
	}
	r.sized(tokenEnvChange, appendName(appendName([]byte{changePacketSize}, strconv.Itoa(login.PacketSize), 1), "4096", 1))
	r.sized(tokenLoginAck, append(appendName([]byte{1, 0x74, 0, 0, 4}, "tdstest", 1), 16, 0, 0, 0))
}

func readRequest(kind byte, in *cursor) Request {
	in.take(in.number(4) - 4) // ALL_HEADERS
	if kind == packetBatch {
		return Request{SQL: strings.TrimSpace(fromUTF16(in.rest))}
	}
	const byNumber, executeSQL = 0xFFFF, 10
	if in.number(2) != byNumber || in.number(2) != executeSQL {
		panic("only sp_executesql is known")
	}
	in.take(2) // options
	var args []string
	for len(in.rest) > 0 {
		in.name(1)
		in.take(1) // status
		c := readTypeInfo(in)
		args = append(args, c.Spell(c.readValue(in)))
	}
	return Request{SQL: strings.TrimSpace(args[0]), Args: args[2:]}
}

func (s *session) run(request Request, r *Reply) {
	s.server.locked(func() { s.server.requests = append(s.server.requests, request) })
	if s.server.Answer != nil && s.server.Answer(request, r) {
		return
	}
	before, point, isTransaction := strings.Cut(request.SQL, " transaction ")
	switch sql := request.SQL; {
	case strings.HasSuffix(sql, "begin transaction"):
		s.savepoints = map[string][]int{"": nil}
		s.save("")
		r.sized(tokenEnvChange, append(append([]byte{changeBegin, 8}, Int(1)...), 0))
	case sql == "select @@trancount":
		r.Result(Columns("count bigint"), [][]byte{Int(min(len(s.savepoints), 1))})
	case sql == "commit transaction":
		r.endTransaction(changeCommit)
	case strings.HasSuffix(sql, "rollback transaction"):
		r.Abort()
	case isTransaction && before == "save":
		s.save(point)
	case isTransaction && before == "rollback":
		s.restore(point)
	default:
		s.runOnTable(request, r)
	}
}

func (s *session) save(point string) {
	s.server.locked(func() {
		for _, t := range s.server.Tables {
			s.savepoints[point] = append(s.savepoints[point], len(t.rows))
		}
	})
}

func (s *session) restore(point string) {
	s.server.locked(func() {
		for i, length := range s.savepoints[point] {
			t := s.server.Tables[i]
			t.rows = t.rows[:length]
		}
	})
}
