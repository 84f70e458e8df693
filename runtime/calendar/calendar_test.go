package calendar

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestEveryMonthAgreesWithTime(t *testing.T) {
	for year := minYear; year <= maxYear; year++ {
		for month := 1; month <= 12; month++ {
			last := time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC)
			days := last.Unix() / 86400
			if y, m, d := Civil(days); y != year || m != month || d != last.Day() ||
				Days(y, m, d) != days || Weekday(days) != last.Weekday() || !ValidCivil(y, m, d) || ValidCivil(y, m, d+1) {
				t.Fatalf("%v is %d-%d-%d", last, y, m, d)
			}
		}
	}
	if Days(1, 1, 1) != MinDays || Days(9999, 12, 31) != MaxDays {
		t.Error("the limits are not the first and last day")
	}
}

func TestTicksAgreeWithTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ticks := rapid.Int64Range(MinTicks, MaxTicks).Draw(t, "ticks")
		days, clock := Split(ticks)
		year, month, day := Civil(days)
		hour, minute, second, fraction := Clock(clock)
		want := time.Date(year, time.Month(month), day, hour, minute, second, fraction*100, time.UTC)
		if back, ok := FromTime(want); !Time(ticks).Equal(want) || !ok || back != ticks {
			t.Fatalf("%v gives %d, %t", want, back, ok)
		}
		offset := rapid.IntRange(-MaxOffset, MaxOffset).Draw(t, "offset")
		wall, inRange := FromWallClock(OffsetTime(ticks, offset))
		utc, minutes, ok := FromOffsetTime(OffsetTime(ticks, offset))
		if ok != inRange || ok && (utc != ticks || minutes != offset || wall != Local(ticks, offset)) {
			t.Fatalf("got %d%+d, %t", utc, minutes, ok)
		}
	})
}

func TestAddMonths(t *testing.T) {
	if got, ok := AddMonths(Days(2024, 3, 31), -1); !ok || got != Days(2024, 2, 29) {
		t.Errorf("got %v", DateTime(got))
	}
	for _, months := range []int64{1, -9999 * 12, 1<<63 - 1, -1 << 63} {
		if _, ok := AddMonths(MaxDays, months); ok {
			t.Errorf("%d months from the last day are in range", months)
		}
	}
}
