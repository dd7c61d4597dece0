package arena

import "time"

// Drone is a harmless target. Clients predict it flying straight, and only
// the server steers it.
type Drone struct {
	Point    `net:"pos"`
	Velocity Velocity
}

const (
	droneRadius = 8
	droneSpeed  = 90
	meanLeg     = 2 * time.Second
)

func stepDrones(w *World, t *tick) {
	seconds := float32(t.Seconds())
	for _, drone := range w.Drones.All() {
		w.Level.slide(&drone.Point, &drone.Velocity, droneRadius, seconds, 1)
	}
	t.OnServer(func() {
		leg, random := t.Ticks(meanLeg), t.SecretRand()
		for id, drone := range w.Drones.All() {
			// Keyed, so that a rewind which changes one drone's fate steers no other anew.
			if own := t.Rand(id); own.IntN(leg) == 0 || drone.Velocity == (Velocity{}) {
				x, y := direction(own.Float32())
				drone.Velocity = Velocity{x * droneSpeed, y * droneSpeed}
			}
			if shooter := w.takeShot(drone.Point, droneRadius, 0); shooter != 0 {
				w.award(shooter, dronePoints)
				drone.Point = w.Level.openPoint(random)
				t.Teleport(id)
			}
		}
	})
}
