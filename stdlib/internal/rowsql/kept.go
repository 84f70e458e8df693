package rowsql

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
)

// keptOutputs is the file from which a replay gives committed rows their output values again.
// It has a line for each good row: the hash of its input, a space, and the values as JSON. It is
// synced before each commit, and the progress says how much of it counts.
type keptOutputs struct {
	keptProgress
	record   types.Type
	file     *os.File
	reader   *bufio.Reader
	writer   *bufio.Writer
	line     []byte
	unsynced bool
}

type keptProgress struct {
	File    string   `json:"file"`
	Size    int64    `json:"size"`
	Columns []string `json:"columns"`
}

// openKept continues from what was committed, or starts a file if that is nil.
func openKept(folder string, columns []types.Column, committed *keptProgress) (_ *keptOutputs, err error) {
	k := &keptOutputs{record: types.RecordOf(columns)}
	k.keptProgress = keptProgress{File: "outputs-" + rand.Text(), Columns: slices.Sorted(slices.Values(types.Names(columns)))}
	if committed != nil {
		if !slices.Equal(committed.Columns, k.Columns) {
			return nil, errOtherColumns
		}
		k.keptProgress = *committed
	}
	if err = os.MkdirAll(folder, 0o700); err == nil {
		k.file, err = os.OpenFile(filepath.Join(folder, filepath.Base(k.File)), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, cannotKeep(err)
	}
	k.reader = bufio.NewReader(io.NewSectionReader(k.file, 0, k.Size))
	k.writer = bufio.NewWriter(io.NewOffsetWriter(k.file, k.Size))
	return k, nil
}

const restartRemedy = "undo what the command has done, and run with --restart"

var errOtherColumns = plugin.Errorf(codeInputChanged,
	"an earlier attempt committed rows with other output columns; declare those again and resume, or %s", restartRemedy)

func cannotKeep(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the output values for a resumed run: %w; check the state folder", err)
}

func (k *keptOutputs) add(hash uint64, values []types.Value) error {
	k.line = append(strconv.AppendUint(k.line[:0], hash, 16), ' ')
	k.line = append(append(k.line, convert.EncodeJSON(types.Value{Items: values}, k.record)...), '\n')
	k.Size, k.unsynced = k.Size+int64(len(k.line)), true
	_, err := k.writer.Write(k.line)
	return cannotKeep(err)
}

// recall returns the values of the next committed row. It checks each row as it comes, since a
// destination below may commit it before the ledger's digest can tell.
func (k *keptOutputs) recall(hash uint64) ([]types.Value, error) {
	line, err := k.reader.ReadBytes('\n')
	sum, text, _ := bytes.Cut(line, []byte(" "))
	if err == nil && string(sum) != strconv.FormatUint(hash, 16) {
		return nil, plugin.Errorf(codeInputChanged,
			"the input has changed: its first rows are no longer those that an earlier attempt committed; restore the input and resume, or %s", restartRemedy)
	}
	var record types.Value
	if errors.Is(err, io.EOF) {
		err = errors.New("the file is missing, or ends too soon")
	} else if err == nil {
		record, err = convert.DecodeJSON(text, k.record)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the output values of the committed rows from %s: %w; %s", k.file.Name(), err, restartRemedy)
	}
	return record.Items, nil
}

func (k *keptOutputs) sync() error {
	if !k.unsynced {
		return nil
	}
	k.unsynced = false
	return cannotKeep(errors.Join(k.writer.Flush(), k.file.Sync()))
}

// close syncs, since the last commit comes after it.
func (k *keptOutputs) close() error { return errors.Join(k.sync(), k.file.Close()) }
