package replay

import (
	"encoding/json"
	"errors"
	"fmt"

	"pkgflow/runtime/vec"
)

// version changes with the stored form, and with how rows are hashed.
const version = 1

// progress is stored as JSON.
type progress struct {
	Version int    `json:"version"`
	Rows    int64  `json:"rows"`
	Digest  uint64 `json:"digest,string"`
	Ended   bool   `json:"ended,omitempty"`
	// Reasons holds each different one once.
	Reasons []reason `json:"reasons,omitempty"`
	// Runs holds the rejects as [good rows before, rejected rows, their reason].
	Runs [][3]int64 `json:"rejects,omitempty"`

	rejected int64 // the row after the last run
	places   map[reason]int64
}

type reason struct {
	Column  string `json:"column,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// addReject notes an input row, counted from 0, that lies after all the others.
func (p *progress) addReject(row int64, fault vec.Fault) {
	why := reason{fault.Column, fault.Code, fault.Message}
	place, known := p.places[why]
	if !known {
		if p.places == nil {
			p.places = map[reason]int64{}
		}
		place = int64(len(p.Reasons))
		p.Reasons, p.places[why] = append(p.Reasons, why), place
	}
	if last := len(p.Runs) - 1; last >= 0 && row == p.rejected && p.Runs[last][2] == place {
		p.Runs[last][1]++
	} else {
		p.Runs = append(p.Runs, [3]int64{row - p.rejected, 1, place})
	}
	p.rejected = row + 1
}

func (p *progress) encode() ([]byte, error) {
	p.Version = version
	return json.Marshal(p)
}

func (p *progress) decode(data []byte) error {
	if err := json.Unmarshal(data, p); err != nil {
		return err
	}
	if p.Version != version {
		return fmt.Errorf("the record has version %d, and this program reads %d", p.Version, version)
	}
	damaged := errors.New("the record is damaged")
	for _, run := range p.Runs {
		if run[0] < 0 || run[1] < 1 || run[2] < 0 || run[2] >= int64(len(p.Reasons)) || run[0] > p.Rows-p.rejected-run[1] {
			return damaged
		}
		p.rejected += run[0] + run[1]
	}
	if p.Rows < 0 {
		return damaged
	}
	p.places = make(map[reason]int64, len(p.Reasons))
	for i, why := range p.Reasons {
		p.places[why] = int64(i)
	}
	return nil
}
