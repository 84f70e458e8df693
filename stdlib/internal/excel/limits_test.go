package excel

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"testing"
)

func TestMoreRowsThanASheetHolds(t *testing.T) {
	d := &destination{sheet: bufio.NewWriter(io.Discard), rows: maxRows - 1}
	row := []byte(rowOpening + rowClosing)
	if err := d.writeRows(row); err != nil {
		t.Fatal(err)
	}
	if err := d.writeRows(row); err == nil || !strings.Contains(err.Error(), "more rows than the 1048576") {
		t.Fatalf("got %v", err)
	}
}

func TestSharedTextsPastMemory(t *testing.T) {
	var s sharedStrings
	defer s.close()
	const count, length = 40, 1 << 20
	for i := range count {
		if err := s.add(strings.Repeat(string(rune('A'+i)), length)); err != nil {
			t.Fatal(err)
		}
	}
	if s.spilled == 0 {
		t.Fatal("all is in memory")
	}
	for i := range count {
		if got, err := s.get(strconv.Itoa(i)); err != nil || strings.Count(got, string(rune('A'+i))) != length {
			t.Fatalf("text %d differs: %v", i, err)
		}
	}
}
