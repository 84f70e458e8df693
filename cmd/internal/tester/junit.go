package tester

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"
)

// Suite is the results of one test file.
type Suite struct {
	File string
	// Mistakes is why the file does not compile, if it does not.
	Mistakes string
	Results  []Result
}

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Error   *junitProblem `xml:"error"`
	Failure *junitProblem `xml:"failure"`
	Log     string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

func problem(kind, text string) *junitProblem {
	first, _, _ := strings.Cut(text, "\n")
	return &junitProblem{first, kind, text}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }

// JUnit returns the report that CI systems read. A file that does not compile is one test with an error.
func JUnit(suites []Suite) ([]byte, error) {
	var report junitReport
	var total time.Duration
	for _, suite := range suites {
		s, took := junitSuite{Name: suite.File}, time.Duration(0)
		if suite.Mistakes != "" {
			s.Errors, s.Cases = 1, []junitCase{{Name: "check", Class: suite.File, Time: seconds(0), Error: problem("check", suite.Mistakes)}}
		}
		for _, r := range suite.Results {
			c := junitCase{Name: r.Name, Class: suite.File, Time: seconds(r.Took), Log: strings.Join(r.Log, "\n")}
			if took += r.Took; len(r.Failures) > 0 {
				s.Failures, c.Failure = s.Failures+1, problem("expectation", strings.Join(r.Failures, "\n"))
			}
			s.Cases = append(s.Cases, c)
		}
		s.Tests, s.Time, total = len(s.Cases), seconds(took), total+took
		report.Tests, report.Failures, report.Errors = report.Tests+s.Tests, report.Failures+s.Failures, report.Errors+s.Errors
		report.Suites = append(report.Suites, s)
	}
	report.Time = seconds(total)
	data, err := xml.MarshalIndent(report, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}
