package units

import (
	"testing"
	"time"
)

func TestLocalTimes(t *testing.T) {
	const (
		newYork = "EST5EDT,M3.2.0,M11.1.0"
		berlin  = "CET-1CEST,M3.5.0,M10.5.0/3"
		sydney  = "AEST-10AEDT,M10.1.0,M4.1.0/3"
		havana  = "CST5CDT,M3.2.0/0,M11.1.0/1" // it skips midnight
	)
	now := time.Date(2031, 3, 8, 15, 0, 0, 0, time.UTC) // the day before New York's clocks go forward
	for _, c := range []struct{ zone, text, want string }{
		{"JST-9", "2031-07-01 12:00", "2031-07-01 03:00"},
		{"<+0545>-5:45", "2031-07-01T12:00", "2031-07-01 06:15"},
		{"UTC+3", "2031-07-01", "2031-07-01 03:00"},
		{sydney, "2031-01-01 12:00", "2031-01-01 01:00"},
		{sydney, "2031-07-01 12:00", "2031-07-01 02:00"},
		{newYork, "2031-03-09 02:30", "2031-03-09 07:30"},
		{newYork, "2:30", "2031-03-09 07:30"},
		{berlin, "2031-03-30 02:30", "2031-03-30 01:30"},
		{havana, "tomorrow", "2031-03-09 05:00"},
		{newYork, "3am", "2031-03-09 07:00"},
		{newYork, "3 PM", "2031-03-08 20:00"},
		{newYork, "12am", "2031-03-09 05:00"},
		{newYork, "12:15pm", "2031-03-08 17:15"},
		{newYork, "noon", "2031-03-08 17:00"},
		{newYork, "tomorrow 9:00", "2031-03-09 13:00"},
		{newYork, "Tomorrow at 11pm", "2031-03-10 03:00"},
		{newYork, "9am tomorrow", "2031-03-09 13:00"},
		{newYork, "today 18:30", "2031-03-08 23:30"},
		{"JST-9", "tomorrow 9:00", "2031-03-10 00:00"},
		{"No/Such_Zone", "2031-07-01T12:00+02:00", "2031-07-01 10:00"},
		{"No/Such_Zone", "12:00", ""},
		{newYork, "13pm", ""},
		{newYork, "9", ""},
		{newYork, "1 2:30", ""},
		{newYork, "tomorrow 25:00", ""},
		{newYork, "today tomorrow", ""},
		{newYork, "at", ""},
	} {
		got := ""
		if at, err := ParseTime(c.text, now.In(posixZone(c.zone))); err == nil {
			got = at.Format("2006-01-02 15:04")
		}
		if got != c.want {
			t.Errorf("TZ=%s %q: got %q, want %q", c.zone, c.text, got, c.want)
		}
	}
}
