import pytest

from receptionist.drafting import draft_from_text

# Each case is a source, then after "=>" its services as name | price | minutes.
LAYOUTS = """
Haircut ........ $40
Beard trim - $15 (15 min)
Colour (1h 30min) — from £85.50
• Blow dry: €25,00
1. Fringe trim 5€
Balayage $180+
Perm $90 & up
Updo $60-$90
Toner $25-35, 20 mins
Tutoring $65/hr
Nail art $3 per nail
Consultation – FREE
Extensions – price on consultation
$45 Kids cut (under 12)
=> Haircut|$40; Beard trim|$15|15; Colour|from £85.50|90; Blow dry|€25; Fringe trim|5€; Balayage|from $180;
Perm|from $90; Updo|$60 to $90; Toner|$25 to $35|20; Tutoring|$65 per hour; Nail art|$3 per nail; Consultation|free;
Extensions|; Kids cut (under 12)|$45

FACIALS
Signature Facial
A deep cleanse, with extractions and a mask to suit you.
1 hr
$95
Book now
Express Peel
Quick glow before an event
30 min · $60
Book now
Most popular
LED Therapy
$40
20 minutes
=> Signature Facial|$95|60; Express Peel|$60|30; LED Therapy|$40|20

Swedish Massage
Long, flowing strokes that relax you.
60 min - $90
90 min - $130
Deep Tissue 60 min $100 / 90 min $145
Hot Stone (60/90 min) $110/$150
Reflexology: $50 for 30 minutes, $85 for 60 minutes
=> Swedish Massage (60 min)|$90|60; Swedish Massage (90 min)|$130|90; Deep Tissue (60 min)|$100|60;
Deep Tissue (90 min)|$145|90; Hot Stone (60 min)|$110|60; Hot Stone (90 min)|$150|90; Reflexology (30 min)|$50|30;
Reflexology (60 min)|$85|60

Full groom
Small dogs $55
Large dogs $85
Bath and brush: small $30, medium $40
Nail clip $12
=> Full groom (Small dogs)|$55; Full groom (Large dogs)|$85; Bath and brush (small)|$30; Bath and brush (medium)|$40;
Nail clip|$12

Service\tSedan\tSUV
Wash\t$30\t$40
Wax\t$80\t-
=> Wash (Sedan)|$30; Wash (SUV)|$40; Wax (Sedan)|$80

ID,Category,Service Name,Description,Duration (mins),Price ($),Active
101,Nails,"Manicure, gel","Shape, cuticles and polish",45,42.5,Yes
102,Nails,Pedicure,,60,55,Yes
104,Nails,Soak 💅 ✨,,20,12,Yes
103,Nails,Paraffin,,15,10,No
=> Manicure, gel|$42.50|45; Pedicure|$55|60; Soak|$12|20

| Treatment | Time | Cost |
|---|---|---|
| **Check-up** | 20 min | £45 |
| Hygiene | 0:40 | POA |
=> Check-up|£45|20; Hygiene||40

Joe's Barbers
12 High Street
Tel 020 7946 0018
Open Mon-Fri 9-6
Skin fade 22
Buzz cut 14
Hot towel shave 30 min 25
Kids under 12
=> Skin fade|22; Buzz cut|14; Hot towel shave|25|30

We have served the town since 1998. A standard boiler service costs £85 and takes about an hour.
We charge £60 for a gas safety certificate. Power flushing starts at £350, and a radiator swap is just £120.
Cancellations with under a day's notice cost £25. Gift vouchers from £20. We are insured up to £2,000,000.
"They fixed it for £40, brilliant" - Sue
=> Standard boiler service|£85|60; Gas safety certificate|£60; Power flushing|from £350; Radiator swap|£120

Cut $30, Color $80, Blowout $35
Lash lift was $80 now $65
Brow tint $20 (reg. $25)
$10 off your first visit!
Late cancellation fee: $25
A $50 deposit secures your date.
Gold membership $99/month
RETAIL PRODUCTS
Argan shampoo $24
=> Cut|$30; Color|$80; Blowout|$35; Lash lift|$65; Brow tint|$20

LADIES
Cut and finish £45
GENTS
Cut and finish £25
=> Cut and finish (Ladies)|£45; Cut and finish (Gents)|£25

Oil change (includes filter and up to 5 quarts) $49.99
Brake check - we inspect pads and rotors - $25
Tune-up $120 Plugs, filters and a road test.
Deluxe Detail
Inside and out, by hand, with a ceramic wax. 3 hours, $220
=> Oil change|$49.99; Brake check|$25; Tune-up|$120; Deluxe Detail|$220|180

The Works
~
Our most popular package! Bath, haircut, nails and ears.
~
Starting at $85
~
Approx. 2 hours
~
Teeth brushing +$10
"Worth every penny of the $85!" - Karen
Full Service     3 hrs     £189 + VAT
Braces from $3,500 or $99/month
Waxing
Chin $10
=> The Works|from $85|120; Teeth brushing|$10; Full Service|£189 plus VAT|180; Braces|from $3,500; Waxing (Chin)|$10

          Small   Large
Bath      $30     $50
Nail trim $15
=> Bath (Small)|$30; Bath (Large)|$50; Nail trim|$15

Lessons are 45 minutes and cost $40. For a tune-up we charge $65, while an overhaul will run you $180. That's $5.
=> Lessons|$40|45; Tune-up|$65; Overhaul|$180

Gas top-up (R32) £70
Gearbox rebuild POA
Tax return with
  rental income $300
Spring offer: buy a $100 gift card, get $10 free
Best £50 I have ever spent. Jo
Cars left overnight will be charged £5.
Donate $10 today
Rush service +$10
=> Gas top-up (R32)|£70; Gearbox rebuild|; Tax return with rental income|$300

<h2>Our services</h2><h3>Gutter Clearing</h3><p>Any two-storey house, from $90.</p>
<h3>Roof Survey</h3><p>We look before it leaks.</p><h2>Why us</h2><h3>Local</h3><p>Born here.</p>
=> Gutter Clearing|from $90; Roof Survey|

Cut\tGraduate\tSenior Stylist
Restyle\t£40\t£60
Blow dry: junior £20, senior £30
=> Restyle|from £40; Blow dry|from £20

Hello all, my prices are going up in May. Mow $40, hedge trim $70
Chimney sweep
£60 + VAT
• Survey of the flue and
pot - £90
• Smoke test after any
repair - £30
Insured for £5m, and £20 cheaper than most
=> Mow|$40; Hedge trim|$70; Chimney sweep|£60 plus VAT; Survey of the flue and pot|£90; Smoke test after any repair|£30

<h1>Sittings</h1><p>$90</p><h2>Sketch</h2><p>1 hour</p><p>$400</p><h2>Oil portrait</h2><p>On canvas.</p>
=> Sketch|$90|60; Oil portrait|$400

<table><tr><td><b>Job<td><b>Price<tr><td>Key cut<td>$5<tr><td>Lock change<td>$80</table><br><br>
=> Key cut|$5; Lock change|$80

Our services
- Leak repair
- Drain cleaning
=> Leak repair|; Drain cleaning|

<nav><a>Shop $5</a></nav><h2>Prices</h2><div><h3>Tarot Reading</h3><p>Past, present and future.</p><span>45 min</span>
<span><del>$70</del> $55</span></div><ul><li><span>Palm reading</span><span>$30</span></li></ul>
<dl><dt>Birth chart</dt><dd>$90</dd></dl><script>var a = "Trap $1"</script>
<table><tr><th>Class</th><th>Price</th></tr><tr><td>Runes<br><small>for beginners</small></td><td>$20</td></tr></table>
=> Tarot Reading|$55|45; Palm reading|$30; Birth chart|$90; Runes|$20

Thanks for visiting. We love what we do, and we are open 7 days.
Call us on 202 555 0100
=>
"""


@pytest.mark.parametrize("case", LAYOUTS.strip().split("\n\n"), ids=lambda case: case[:20])
def test_a_price_list_is_read_whatever_its_layout(case):
    source, _, expected = case.partition("=>")
    found = [
        f"{each.name}|{each.price or ''}{f'|{each.minutes}' if each.minutes else ''}"
        for each in draft_from_text(source.replace("\n~\n", "\n\n")).services
    ]
    assert found == [each.strip() for each in expected.split(";") if each.strip()]


def test_a_long_list_that_comes_as_one_paragraph_is_read_whole():
    names = [
        f"{job} panel {letter * 2}" for job in ("Wash", "Wax", "Buff", "Seal", "Tint") for letter in "bcdfgjkpqtvwz"
    ]
    prices = {name: f"${10 + at}" for at, name in enumerate(names)}
    found = draft_from_text(", ".join(f"{name} {price}" for name, price in prices.items())).services
    assert {each.name: each.price for each in found} == prices
