package mail

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/mail"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

type letter struct {
	Connection  spec.Connection `accepts:"mail" doc:"An smtp connection."`
	From        string          `doc:"The sender, as a@example.com or Name <a@example.com>."`
	To          string          `is:"optional" doc:"The recipients, with commas or semicolons between them."`
	Cc          string          `is:"optional" doc:"Those who get a copy."`
	Bcc         string          `is:"optional" doc:"Those who get a copy, unseen by the others."`
	Subject     string          `doc:"The subject."`
	Body        *string         `doc:"The text."`
	HTML        *string         `doc:"The text as HTML. With body as well, the reader's program picks one."`
	Attachments []spec.Path     `doc:"The files to attach."`
	Priority    string          `default:"normal" choices:"low,normal,high" doc:"How the mail is marked."`
}

var mailTask = plugin.NewTask(spec.Def[letter]{
	About: spec.About{Name: "mail", Doc: "Sends one mail."},
	Check: checkLetter,
}, send)

const addressRemedy = `write a@example.com or Name <a@example.com>, and put a name with a comma in double quotes`

type addressLine struct {
	property string
	header   gomail.AddrHeader
	text     string
}

func (l *letter) addressLines() []addressLine {
	return []addressLine{
		{"from", gomail.HeaderFrom, l.From}, {"to", gomail.HeaderTo, l.To}, {"cc", gomail.HeaderCc, l.Cc}, {"bcc", gomail.HeaderBcc, l.Bcc},
	}
}

func checkLetter(l *letter, c spec.Checker) {
	for _, line := range l.addressLines() {
		if _, err := line.parse(); err != nil && c.Known(line.property) {
			c.Errorf(line.property, addressRemedy, "%v", err)
		}
	}
	if !slices.ContainsFunc([]string{"to", "cc", "bcc"}, c.Given) {
		c.Errorf("", "add to, cc or bcc", "this mail has no recipient")
	}
}

var quotedOrSemicolon = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|;`)

func (a addressLine) parse() ([]*mail.Address, error) {
	list := quotedOrSemicolon.ReplaceAllStringFunc(strings.TrimSpace(a.text), func(match string) string {
		if match == ";" {
			return ","
		}
		return match
	})
	if list == "" && a.header != gomail.HeaderFrom {
		return nil, nil
	}
	addresses, err := mail.ParseAddressList(list)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the addresses %q: %s", a.text, strings.TrimPrefix(err.Error(), "mail: "))
	case a.header == gomail.HeaderFrom && len(addresses) != 1:
		return nil, fmt.Errorf("a mail has one sender, and %q names %d", a.text, len(addresses))
	}
	return addresses, nil
}

// Validate checks the addresses and the attachments.
func (l *letter) Validate(plugin.Validation) error {
	_, err := l.compose()
	for _, path := range l.Attachments {
		err = errors.Join(err, link.NeedFile(path))
	}
	return err
}

func send(c plugin.TaskContext, l *letter) error {
	connection, err := c.Connection(l.Connection)
	if err != nil {
		return err
	}
	message, err := l.compose()
	if err != nil {
		return &plugin.Error{Code: codeMessage, Err: err}
	}
	for _, path := range l.Attachments {
		file, _, err := link.OpenFile(path)
		if err != nil {
			return plugin.Errorf(codeMessage, "attachments: %w", err)
		}
		defer file.Close()
		plugin.ReadsFile(c, path)
		message.AttachReadSeeker(filepath.Base(string(path)), file)
	}
	s, ok := connection.(*server)
	if !ok {
		return fmt.Errorf("the connection %s is not of the kind smtp", l.Connection.Name)
	}
	return s.deliver(c, message)
}

func (l *letter) compose() (*gomail.Msg, error) {
	message := gomail.NewMsg()
	message.SetUserAgent("pkgflow")
	for _, line := range l.addressLines() {
		addresses, err := line.parse()
		if err != nil {
			return nil, fmt.Errorf("%s: %w; %s", line.property, err, addressRemedy)
		}
		if len(addresses) > 0 {
			message.SetAddrHeaderFromMailAddress(line.header, addresses...)
		}
	}
	if _, err := message.GetRecipients(); err != nil {
		return nil, errors.New("this mail has no recipient; give one in to, cc or bcc")
	}
	message.Subject(verbatim(l.Subject))
	switch l.Priority {
	case "low":
		message.SetImportance(gomail.ImportanceLow)
	case "high":
		message.SetImportance(gomail.ImportanceHigh)
	}
	switch {
	case l.Body != nil:
		message.SetBodyString(gomail.TypeTextPlain, *l.Body)
		if l.HTML != nil {
			message.AddAlternativeString(gomail.TypeTextHTML, *l.HTML)
		}
	case l.HTML != nil:
		message.SetBodyString(gomail.TypeTextHTML, *l.HTML)
	default:
		message.SetBodyString(gomail.TypeTextPlain, "")
	}
	return message, nil
}

// misread matches what the library would leave as it is, and a reader would not: text that
// looks encoded, and a word too long for a header's line.
var misread = regexp.MustCompile(`=\?|\S{200}`)

// verbatim encodes such a subject. The library encodes line breaks and what is not ASCII.
func verbatim(subject string) string {
	if !misread.MatchString(subject) {
		return subject
	}
	const runesInWord = 11 // an encoded word has at most 75 bytes
	var words []string
	for part := range slices.Chunk([]rune(subject), runesInWord) {
		words = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(part)))+"?=")
	}
	return strings.Join(words, " ")
}
