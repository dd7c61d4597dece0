package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/tickahead/tickahead/agones"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/seat"
	"github.com/tickahead/tickahead/internal/tool/keyfile"
	"github.com/tickahead/tickahead/lobby"
)

type lobbyFlags struct {
	Config            string         `placeholder:"FILE" help:"A TOML file whose keys are these flags' names. Each flag also has a variable, as in TICKAHEAD_SECRET."`
	Listen            string         `default:":24788" help:"The TCP address to listen on."`
	Secret            string         `placeholder:"TEXT" help:"What servers prove their heartbeats with, and seats are signed with: 16 characters or more. The default is the one in --state."`
	State             string         `placeholder:"DIR" help:"Where the lobby keeps a secret of its own making, and which servers have saved which rooms, or none. The default is chosen as for serve."`
	Retired           []string       `placeholder:"ID" help:"A server that has gone for good, by the id in the log. The names of its saved rooms no longer wait for it. It can be repeated."`
	Store             string         `secret:"" placeholder:"URL" help:"Share state with other lobbies through this Valkey or Redis, as redis://HOST:PORT. The default is memory."`
	Duration          time.Duration  `placeholder:"D" help:"Stop after this long. The default is to run until interrupted."`
	Mode              []string       `placeholder:"NAME=TEAMS" help:"A mode of the queue, such as doubles=2v2. It can be repeated. By default a mode's own name gives its teams."`
	Origin            []string       `placeholder:"URL" help:"Let in pages from this origin, such as https://example.com. It can be repeated."`
	TrustedProxy      []string       `placeholder:"RANGE" help:"Take an address from X-Forwarded-For if the request comes from this address or CIDR range. It can be repeated."`
	RequestsPerMinute int            `default:"1200" help:"How many requests one address may make. Loopback has no limit."`
	TLSCert           string         `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain. A renewed one is served without a restart."`
	TLSKey            string         `name:"tls-key" placeholder:"FILE" help:"The certificate's PEM private key."`
	Metrics           string         `placeholder:"ADDR" help:"Serve /metrics, to anyone who can reach it, on this TCP address, such as localhost:24789."`
	Allocator         allocatorFlags `embed:""`
}

// web returns the flags that mean the same as serve's.
func (f *lobbyFlags) web() *webFlags {
	return &webFlags{Web: f.Listen, TLSCert: f.TLSCert, TLSKey: f.TLSKey, Origin: f.Origin, TrustedProxy: f.TrustedProxy}
}

// Validate is called by kong.
func (f *lobbyFlags) Validate() error {
	if f.Store != "" && f.Secret == "" && (f.State == "" || f.State == noState) {
		return errors.New("the lobbies of a --store need the same secret; give --secret, or the same --state")
	}
	if f.Secret != "" {
		if _, err := seat.NewKeys(f.Secret); err != nil {
			return ofFlag("--secret", err)
		}
	}
	_, err := f.modes()
	return cmp.Or(checkAddress("--listen", f.Listen), checkAddress("--metrics", cmp.Or(f.Metrics, ":0")), f.web().check(), err, f.Allocator.check(),
		within("--duration", f.Duration, 0, maxDuration), within("--requests-per-minute", f.RequestsPerMinute, 1, 1_000_000))
}

func (f *lobbyFlags) modes() (map[string]lobby.Mode, error) {
	modes := map[string]lobby.Mode{}
	for _, text := range f.Mode {
		text = strings.TrimSpace(text) // as after a comma in a variable
		name, teams, named := strings.Cut(text, "=")
		if !named {
			teams = name
		}
		count, size, err := directory.ParseTeams(teams)
		if err != nil {
			return nil, ofFlag("--mode", err)
		}
		modes[name] = lobby.Mode{Teams: count, TeamSize: size}
	}
	return modes, nil
}

// stateFolder returns "" for a lobby that has none.
func (f *lobbyFlags) stateFolder() string {
	switch f.State {
	case "":
		return defaultState("lobby", f.Listen, slog.New(slog.DiscardHandler))
	case noState:
		return ""
	}
	return f.State
}

// secret returns that of the flag, or else that of the state folder.
func (f *lobbyFlags) secret(dir string, logger *slog.Logger) (string, error) {
	if f.Secret != "" {
		return f.Secret, nil
	}
	if dir == "" {
		logger.Warn("the lobby has no secret that a server could know, so none can be listed; give --secret or --state")
		return rand.Text(), nil
	}
	file := filepath.Join(dir, keyfile.SecretName)
	secret, err := keyfile.SecretIn(dir)
	if err != nil {
		return "", ofFlag("--state", err)
	}
	if _, err := seat.NewKeys(secret); err != nil {
		return "", fmt.Errorf("%q: %w", file, err)
	}
	logger.Info("servers need the lobby's secret", "file", file)
	return secret, nil
}

func (p Program[W, I]) lobbyCommand(out *console) Command {
	return builtIn("lobby", "Run a lobby, which lists servers and finds players their games.", &lobbyFlags{}, p.runLobby, out)
}

func (p Program[W, I]) runLobby(ctx context.Context, flags *lobbyFlags, out *console) error {
	logger := slog.New(slog.NewTextHandler(out, nil))
	site, err := flags.web().config(logger)
	if err != nil {
		return err
	}
	config := lobby.Config{Store: flags.Store, Origins: site.Origins, TrustedProxies: site.TrustedProxies, RequestsPerMinute: flags.RequestsPerMinute, Logger: logger}
	config.Modes, _ = flags.modes() // Validate has checked them
	config.Allocator, err = flags.Allocator.open()
	if err != nil {
		return err
	}
	config.State = flags.stateFolder()
	config.Retired = flags.Retired
	config.Secret, err = flags.secret(config.State, logger)
	if err != nil {
		return err
	}
	if p.ConfigureLobby != nil {
		if err := p.ConfigureLobby(&config); err != nil {
			return err
		}
	}
	l, err := lobby.New(config)
	if err != nil {
		return usageError{err}
	}
	defer l.Close()
	ctx, stop := withDuration(ctx, flags.Duration)
	defer stop()
	return serveLobby(ctx, l, flags, site.TLS, logger)
}

// allocatorFlags lead a lobby to Agones's allocator service.
type allocatorFlags struct {
	AgonesAllocator string `placeholder:"URL" help:"Have this Agones allocator service give out a fleet's servers as they are needed."`
	AgonesCert      string `placeholder:"FILE" help:"The PEM certificate that the allocator knows this lobby by."`
	AgonesKey       string `placeholder:"FILE" help:"That certificate's PEM private key."`
	AgonesCA        string `name:"agones-ca" placeholder:"FILE" help:"The PEM certificate of the authority that signed the allocator's own."`
}

func (f *allocatorFlags) check() error {
	switch {
	case f.AgonesAllocator == "" && f.AgonesCert+f.AgonesKey+f.AgonesCA != "":
		return errors.New("--agones-cert, --agones-key and --agones-ca need --agones-allocator")
	case (f.AgonesCert == "") != (f.AgonesKey == ""):
		return errors.New("--agones-cert and --agones-key go together; give both")
	}
	return nil
}

// open returns nil if no allocator is asked for.
func (f *allocatorFlags) open() (*agones.Allocator, error) {
	if f.AgonesAllocator == "" {
		return nil, nil
	}
	config := &tls.Config{}
	if f.AgonesCert != "" {
		// It is read for each allocation, which is seldom, so that a renewal needs no restart.
		config.GetClientCertificate = f.readCertificate
		if _, err := f.readCertificate(nil); err != nil {
			return nil, err
		}
	}
	if f.AgonesCA != "" {
		authority, err := readPEM("--agones-ca", f.AgonesCA)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authority) {
			return nil, fmt.Errorf("--agones-ca: %q holds no certificate", f.AgonesCA)
		}
	}
	allocator, err := agones.NewAllocator(f.AgonesAllocator, config)
	if err != nil {
		return nil, usageError{ofFlag("--agones-allocator", err)}
	}
	return allocator, nil
}

func (f *allocatorFlags) readCertificate(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	chain, chainErr := readPEM("--agones-cert", f.AgonesCert)
	key, keyErr := readPEM("--agones-key", f.AgonesKey)
	if err := cmp.Or(chainErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	return &pair, ofFlag("--agones-cert and --agones-key", err)
}
