package spec

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// parseDuration reads a duration such as "90s" or "1h30m".
func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf(`%q is not a duration; write one like "500ms", "90s" or "1h30m"`, text)
	}
	return d, nil
}

var sizeShifts = map[string]int{"B": 0, "KB": 10, "KIB": 10, "MB": 20, "MIB": 20, "GB": 30, "GIB": 30, "TB": 40, "TIB": 40}

// ParseSize reads a size such as "256MB". A KB is 1,024 bytes.
func ParseSize(text string) (Size, error) {
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	shift, known := sizeShifts[strings.ToUpper(strings.TrimSpace(unit))]
	bytes := math.Ldexp(number, shift)
	if err != nil || !known || bytes >= math.MaxInt64 {
		return 0, fmt.Errorf(`%q is not a size; write one like "64KB", "256MB" or "1.5GB"`, text)
	}
	return Size(bytes), nil
}
