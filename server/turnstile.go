package server

// turnstile is a lock that is taken in turn, and that one can give up on.
type turnstile chan struct{}

func (t turnstile) Lock()   { t <- struct{}{} }
func (t turnstile) Unlock() { <-t }

func (t turnstile) tryLock() bool {
	select {
	case t <- struct{}{}:
		return true
	default:
		return false
	}
}

func (t turnstile) lockUnless(cancelled <-chan struct{}) bool {
	select {
	case t <- struct{}{}:
		return true
	case <-cancelled:
		return false
	}
}
