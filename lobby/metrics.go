package lobby

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/directory"
)

// metrics has no label that a client can choose, so their number is fixed. The
// counters are this lobby's own, and the gauges are the same in all lobbies of a store.
type metrics struct {
	all                                                       []prometheus.Collector
	requests, allocations                                     *prometheus.CounterVec
	seats, matches, contested                                 prometheus.Counter
	waits                                                     prometheus.Histogram
	storeUp, servers, rooms, players, heldSeats, queued, away prometheus.Gauge
}

func newMetrics() *metrics {
	m := &metrics{}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		vector := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
		m.all = append(m.all, vector)
		return vector
	}
	gauge := func(name, help string) prometheus.Gauge {
		gauge := prometheus.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
		m.all = append(m.all, gauge)
		return gauge
	}
	m.requests = counter("requests_total", "Requests that have been answered.", "route", "outcome")
	m.allocations = counter("allocations_total", "Calls of Agones's allocator.", "outcome")
	m.seats = counter("seats_total", "Seats that have been given.").WithLabelValues()
	m.matches = counter("matches_total", "Matches that the queue has made.").WithLabelValues()
	m.contested = counter("contested_joins_total", "Joins for a name that more than one server has saved.").WithLabelValues()
	m.storeUp = gauge("store_up", "1 while the store can be reached, and otherwise 0.")
	m.servers = gauge("servers", "Servers that take joins.")
	m.rooms = gauge("rooms", "Their open rooms.")
	m.players = gauge("players", "Their players.")
	m.heldSeats = gauge("held_seats", "Seats that have been neither used nor lapsed.")
	m.queued = gauge("tickets", "Tickets that wait in the queue.")
	m.away = gauge("away_servers", "Servers that have been silent for over a minute, and that saved rooms' names wait for.")
	m.waits = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "queue_wait_seconds", Help: "How long tickets waited for their matches.", Buckets: prometheus.ExponentialBuckets(0.5, 2, 11),
	})
	m.all = append(m.all, m.waits)
	return m
}

// show leaves the counts as they were while the store cannot be reached.
func (m *metrics) show(counts directory.Counts, storeUp bool) {
	if !storeUp {
		m.storeUp.Set(0)
		return
	}
	m.storeUp.Set(1)
	m.servers.Set(float64(counts.Servers))
	m.rooms.Set(float64(counts.Rooms))
	m.players.Set(float64(counts.Players))
	m.heldSeats.Set(float64(counts.HeldSeats))
	m.queued.Set(float64(counts.Tickets))
	m.away.Set(float64(counts.Away))
}

func (m *metrics) countMatch(tickets []*directory.Ticket, now clock.Instant) {
	m.matches.Inc()
	for _, ticket := range tickets {
		m.seats.Add(float64(len(ticket.Accounts)))
		m.waits.Observe(now.Sub(ticket.Since).Seconds())
	}
}

// Metrics returns a handler for Prometheus. It checks nothing, so serve it where players cannot reach it.
func (l *Lobby) Metrics() http.Handler {
	registry := prometheus.NewRegistry()
	prometheus.WrapRegistererWithPrefix("tickahead_lobby_", registry).MustRegister(l.metrics.all...)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}
