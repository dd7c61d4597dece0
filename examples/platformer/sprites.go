package main

import (
	"image/color"
	"math"

	"github.com/tickahead/tickahead/examples/platformer/rules"
)

var (
	ink   = rgb(0x1b1530)
	white = rgb(0xffffff)
	blank = color.RGBA{}
)

// palette has the sprites' letters. A capital is the darker shade, and 1 to 3 are a hero's own colour.
var palette = map[byte]color.RGBA{
	'k': ink, 'w': white, 'f': rgb(0xffe3c2), 'i': rgb(0xa8ecff), 'g': rgb(0x52e07c),
	'y': rgb(0xffd84a), 'Y': rgb(0xd9902a), 'r': rgb(0xf2545b), 'R': rgb(0xa62f4b),
	'p': rgb(0xc76bf0), 'P': rgb(0x8140b8), 'm': rgb(0xcdd6e6), 'M': rgb(0x7a84a3),
	'b': rgb(0xdd7f47), 'B': rgb(0x8c4433), 'o': rgb(0xd9a866), 'O': rgb(0x8f6140),
}

var seats = [rules.MaxHeroes]struct {
	name   string
	colour color.RGBA
}{
	{"Red", rgb(0xf2484f)}, {"Blue", rgb(0x3d86f5)}, {"Gold", rgb(0xfac52e)}, {"Green", rgb(0x3fc95a)},
	{"Pink", rgb(0xff85c4)}, {"Teal", rgb(0x2bd4cf)}, {"Orange", rgb(0xff8a2b)}, {"Snow", rgb(0xdfe3f5)},
}

// Sprites face right.
const (
	heroBody = `
		..kk......kk..
		.k12k....k12k.
		.k122kkkk122k.
		.k1111122222k.
		k112222222222k
		k1222fffffff2k
		k122ffkfffkffk
		k222ffkfffkffk
		k222fffffffffk
		k3222fffffff3k
		.k3322222233k.
		.k2222111222k.
		.k3222111223k.`
	standingLegs = `
		..k33kkkk33k..
		..kkkk..kkkk..`
	stridingLegs = `
		k33kkkkkkkk33k
		kkk........kkk`
	leapingLegs = `
		.k33kkkk33kk..
		.kkk...kkk....`
	slime = `
		.....kkkkkk.....
		...kkppppppkk...
		..kpwwpppppppk..
		.kpwpppkkpppkkk.
		.kpppppwwkpkwwk.
		kppppppwkpppwkpk
		kppppppwkpppwkpk
		kppppppppppppppk
		kPppppppkkkkppPk
		kPPPpppppppppPPk
		.kPPPPPPPPPPPPk.
		..kkkkkkkkkkkk..`
	urchin = `
		.......ww.......
		..w....mm....w..
		..mm..kmmk..mm..
		...mmkkkkkkmm...
		...kkrrrrrrkk...
		w..krrrrrrrrk..w
		mmkrrrkkrrrkkkmm
		.mkrrrwwkrkwwkm.
		..krrrwkrrrwkk..
		..kRrrrrrrrrRk..
		wmkRRrrkkkrRRkmw
		...kRRRRRRRRk...
		...kkkkkkkkkk...
		...kYYk..kYYk...`
	batUp = `
		kk................kk
		kpkk...k....k...kkpk
		kpppk.kpkkkkpk.kpppk
		.kpppkkPPPPPPkkpppk.
		.kppppPPyPPyPPppppk.
		..kpkpPPyPPyPPpkpk..
		...k.kPPPPPPPPk.k...
		......kPwPPwPk......
		.......kkkkkk.......
		....................
		....................`
	batDown = `
		....................
		.......k....k.......
		......kpkkkkpk......
		....kkkPPPPPPkkk....
		..kkppPPyPPyPPppkk..
		.kppppPPyPPyPPppppk.
		kppppkPPPPPPPPkppppk
		kppkk.kPwPPwPk.kkppk
		kpk....kkkkkk....kpk
		kk................kk
		....................`
	coin = `
		...YYYY...
		.YYyyyyYY.
		.YywwyyyY.
		YywyyYyyyY
		YywyyYyyyY
		YyyyyYyyyY
		YyyyyYyyyY
		.YyyyyyyY.
		.YYyyyyYY.
		...YYYY...`
	spikes = `
		...kk......kk...
		..kwMk....kwMk..
		..kwMk....kwMk..
		..kwMk....kwMk..
		.kwmMMk..kwmMMk.
		.kwmMMk..kwmMMk.
		.kwmMMk..kwmMMk.
		kwmmMMMkkwmmMMMk
		kwmmMMMkkwmmMMMk
		kwmmMMMkkwmmMMMk`
	spring = `
		.kkkkkkkkkkkkkk.
		krwwrrrrrrrrrrrk
		krrrrrrrrrrrrrrk
		kRRRRRRRRRRRRRRk
		kkkkkkkkkkkkkkkk
		kkkwmmmmmmmmMkkk
		kkkkkkkkkkMMkkkk
		kkkkkkMMMMkkkkkk
		kkkwmmmmmmmmMkkk
		kkkkkkkkkkMMkkkk
		kkkkkkMMMMkkkkkk
		kkkwmmmmmmmmMkkk
		kkkkkkkkkkkkkkkk
		kmmmmmmmmmmmmmmk
		kMMMMMMMMMMMMMMk
		kkkkkkkkkkkkkkkk`
)

func brickPixel(x, y int) color.RGBA {
	switch joint := (x + y/8*8) % 16; {
	case y%8 == 7 || joint == 15:
		return palette['B']
	case y%8 == 0 || joint == 0:
		return mix(palette['b'], white, 0.35)
	}
	return shade(palette['b'], 1-float64(y%8)/50)
}

func plankPixel(x, y int) color.RGBA {
	switch {
	case y == 0:
		return mix(palette['o'], white, 0.35)
	case y < 4 && x < 15:
		return palette['o']
	case y < 6, y < 8 && x > 5 && x < 10:
		return palette['O']
	}
	return blank
}

func trackPixel(x, y int) color.RGBA {
	if x/2 == 4 && y/2 == 2 {
		return mix(blank, white, 0.6)
	}
	return blank
}

func liftPixel(x, y int) color.RGBA {
	switch {
	case x == 0 || x == 47 || y == 0 || y == 7:
		return ink
	case y < 3:
		return palette['m']
	case (x+y)/4%2 == 0:
		return palette['y']
	}
	return shade(palette['M'], 0.5)
}

func bubblePixel(x, y int) color.RGBA {
	switch r := math.Hypot(float64(x)-11.5, float64(y)-11.5); {
	case r > 12:
		return blank
	case r > 11, r > 8.5 && r < 9.7 && x < 9 && y < 8:
		return mix(palette['i'], white, 0.5)
	}
	return mix(blank, palette['i'], 0.25)
}

func doorPixel(x, y int) color.RGBA {
	switch r := math.Hypot(float64(x)-12.5, min(float64(y)-12.5, 0)); {
	case r > 13:
		return blank
	case r > 12, r > 8 && r <= 9:
		return ink
	case r > 9 && y%6 == 0:
		return palette['M']
	case r > 9:
		return palette['m']
	default:
		return mix(white, palette['y'], math.Floor(r/2)/4)
	}
}

// flagPixel draws a pole with its pennant that far from the top.
func flagPixel(top int, cloth color.RGBA) func(x, y int) color.RGBA {
	return func(x, y int) color.RGBA {
		switch fromMiddle := max(y-top-5, top+5-y); {
		case y < 3 && x >= 11 && x <= 14:
			return palette['y']
		case x == 12:
			return white
		case x == 13, y > 29 && x >= 10 && x <= 15:
			return palette['M']
		case x > 13 && x < 26-2*fromMiddle:
			return shade(cloth, 1-float64(y-top)/40)
		}
		return blank
	}
}
