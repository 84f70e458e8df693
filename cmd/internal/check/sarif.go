package check

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/lang/diag"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// The parts of SARIF 2.1.0 that a check fills.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     diag.Severity   `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
		Related   []sarifLocation `json:"relatedLocations,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region,omitzero"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// WriteSARIF writes a log of one run, whose rules are those that the diagnostics break.
func WriteSARIF(w io.Writer, found diag.List, version string) error {
	var codes []diag.Code
	for _, d := range found {
		if !slices.Contains(codes, d.Code) {
			codes = append(codes, d.Code)
		}
	}
	slices.SortFunc(codes, func(a, b diag.Code) int { return cmp.Compare(a.Name, b.Name) })

	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "pkgc", Version: version, Rules: []sarifRule{}}
	for _, code := range codes {
		text := sarifMessage(code.Explanation)
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{code.Name, text, text, text})
	}
	for _, d := range found {
		result := sarifResult{
			RuleID: d.Code.Name, RuleIndex: slices.Index(codes, d.Code), Level: d.Severity,
			Message: sarifMessage(withRemedy(d)), Locations: []sarifLocation{sarifPlace(d.Span)},
		}
		for i, note := range d.Notes {
			related := sarifPlace(note.Span)
			related.ID, related.Message = i+1, sarifMessage(note.Message)
			result.Related = append(result.Related, related)
		}
		run.Results = append(run.Results, result)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

// sarifMessage doubles braces, which would otherwise mark a placeholder (section 3.11.5).
func sarifMessage(text string) sarifText {
	return sarifText{strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")}
}

func sarifPlace(at diag.Span) (place sarifLocation) {
	path := below("", at.File())
	address := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	place.Physical.Artifact.URI = address.String()
	place.Physical.Region = sarifRegion{at.Start.Line, at.Start.Column, at.End.Line, at.End.Column}
	return place
}
