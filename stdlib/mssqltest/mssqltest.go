// Package mssqltest stands in for SQL Server in the tests of commands. It runs no SQL.
package mssqltest

import (
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pkgflow/stdlib/internal/tdstest"
)

// Serve answers until the listener closes, and offers encryption unless that is nil. It has the table
// sale (id, note), whose constraint refuses the id 13, and the capture instance dbo_sale. It adds
// each statement, with its arguments, to tds.log in dir.
func Serve(listener net.Listener, dir string, encryption *tls.Config) {
	sale := &tdstest.Table{Name: "sale", Columns: tdstest.Columns("id int not null", "note varchar(5)"), Refuse: func(row string) string {
		if strings.HasPrefix(row, "13|") {
			return `The INSERT statement conflicted with the CHECK constraint "lucky", column 'id'.`
		}
		return ""
	}}
	progress := &tdstest.Table{Name: "pkg_progress", Columns: tdstest.Columns("epoch bigint")}
	server := &tdstest.Server{Tables: []*tdstest.Table{sale, progress}, Answer: func(request tdstest.Request, reply *tdstest.Reply) bool {
		if log, err := os.OpenFile(filepath.Join(dir, "tds.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			fmt.Fprintln(log, request.SQL, request.Args)
			_ = log.Close()
		}
		switch text, prints := strings.CutPrefix(request.SQL, "print "); {
		case prints:
			reply.Print(strings.Trim(text, "'"))
		case strings.HasPrefix(text, "SELECT epoch"): // the progress table takes every change, and keeps none
			reply.Result(tdstest.Columns("epoch bigint", "version bigint", "progress nvarchar(max)"))
		case strings.HasSuffix(text, "pkg_changed"):
			reply.Result(tdstest.Columns("pkg_changed bigint"), [][]byte{tdstest.Int(1)})
		default:
			return answerCDC(filepath.Join(dir, "captured"), request, reply)
		}
		return true
	}}
	server.TLS = encryption
	server.Serve(listener)
}

// answerCDC follows Microsoft's description of the functions. The file's first line holds the least
// and the greatest LSN; each other one a change, as LSN, operation, id and note. After a query of
// changes, a file with .next added to its name takes its place.
func answerCDC(file string, request tdstest.Request, reply *tdstest.Reply) bool {
	text, err := os.ReadFile(file)
	if err != nil || !strings.Contains(request.SQL+fmt.Sprint(request.Args), "fn_cdc_") {
		return false
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	least, greatest, _ := strings.Cut(lines[0], " ")
	lsn := func(short string) string { return fmt.Sprintf("0x%020s", short) }
	raw := func(short string) []byte { b, _ := hex.DecodeString(lsn(short)[2:]); return b }
	lsnType, lsnValue := " binary(10)", raw
	if strings.Contains(request.SQL, "convert(char(20)") {
		lsnType, lsnValue = " char(20)", func(short string) []byte { return []byte(lsn(short)[2:]) }
	}
	names := []string{"cdc_operation varchar(6)", "cdc_lsn" + lsnType, "cdc_sequence" + lsnType, "__$operation bigint", "id bigint", "note nvarchar(9)"}
	isNet := strings.Contains(request.SQL, "_net_")
	if isNet {
		names = slices.Delete(names, 2, 3)
	}
	var rows [][][]byte
	switch {
	case strings.Contains(request.SQL, "get_min_lsn"):
		if request.Args[0] != "dbo_sale" {
			least = "0"
		}
		reply.Result(tdstest.Columns("a binary(10)", "b binary(10)"), [][]byte{raw(least), raw(greatest)})
	case strings.Contains(request.SQL, "sp_describe_first_result_set"):
		for _, name := range names {
			rows = append(rows, [][]byte{nil, nil, tdstest.Text(strings.Fields(name)[0]), nil, nil, tdstest.Text(strings.Fields(name)[1]), nil, nil, nil})
		}
		reply.Result(tdstest.Columns("is_hidden bit", "column_ordinal int", "name nvarchar(128)", "is_nullable bit", "system_type_id int",
			"system_type_name nvarchar(256)", "max_length int", "precision int", "scale int"), rows...)
	case request.Args[0] < lsn(least) || request.Args[1] > lsn(greatest) || request.Args[0] > request.Args[1]:
		reply.Error(313, 1, "An insufficient number of arguments were supplied for the procedure or function.")
	default:
		for _, line := range lines[1:] {
			change := strings.Fields(line)
			id, _ := strconv.Atoi(change[2])
			row := [][]byte{[]byte(change[1]), lsnValue(change[0]), lsnValue(change[2]), nil, tdstest.Int(id), tdstest.Text(change[3])}
			if isNet {
				row = slices.Delete(row, 2, 3)
			}
			if request.Args[0] <= lsn(change[0]) && lsn(change[0]) <= request.Args[1] {
				rows = append(rows, row)
			}
		}
		reply.Result(tdstest.Columns(names...), rows...)
		_ = os.Rename(file+".next", file) // as a rule there is none
	}
	return true
}
