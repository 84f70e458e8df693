package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ageFlag is a duration that may be in days.
type ageFlag time.Duration

// UnmarshalText is for kong.
func (a *ageFlag) UnmarshalText(text []byte) error {
	age, err := time.ParseDuration(string(text))
	if count, inDays := strings.CutSuffix(string(text), "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age <= 0 {
		return fmt.Errorf("%q is not an age; write one such as 12h or 90d", text)
	}
	*a = ageFlag(age)
	return nil
}

type momentFlag time.Time

// UnmarshalText is for kong.
func (m *momentFlag) UnmarshalText(text []byte) error {
	var ago ageFlag
	if ago.UnmarshalText(text) == nil {
		*m = momentFlag(time.Now().Add(-time.Duration(ago)))
		return nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.RFC3339} {
		if t, err := time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			*m = momentFlag(t)
			return nil
		}
	}
	return fmt.Errorf("%q is not a time; write how long ago, as in 12h or 7d, or one such as 2025-03-01, 2025-03-01T22:00 or 2025-03-01T22:00+01:00", text)
}
