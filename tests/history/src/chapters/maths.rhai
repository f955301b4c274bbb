// Uses every maths function. A test in core/world checks that none is missing.

fn on_start() { this.work(); }

fn work() {
    future(16, "work");
    this.all = [];
    for scale in [0.001, 1.0, 40.0, 1e9] {
        this.all.push(results(random(-1.0, 1.0) * scale, random(0.1, 9.0)));
    }
    this.all.push(results(random(-9, 9), random(1, 9)));
    this.all.push(results(-0.0, 0.0));
    me.rotation = vec(random(-180.0, 180.0), random(-180.0, 180.0), random(-180.0, 180.0));
    this.turned = [me.rotation, me.forward, me.to_own(vec(1, 2, 3)), hue(random() * 720), rgb(random(), 0, 1)];
    me.face(vec(random(), 5, random()));
    me.turn(vec(random(0, 90), 0, 0), 40);
}

fn results(x, y) {
    let v = vec(x, y, 0.3);
    let w = vec(y, 0.7, x);
    let all = [
        sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan(x, y), atan2(y, x),
        sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x),
        exp(x), ln(x), log(x), log(y, abs(x)), pow(y, x), pow(x, 3), sqrt(x), cbrt(x), hypot(x, y),
        floor(x), ceil(x), ceiling(x), round(x), int(x), fraction(x), sign(x), min(x, y), max(x, y),
        to_radians(x), to_degrees(x), to_float(x), to_int(x), PI() * x, E() / y, x % (y + 1),
        is_nan(sqrt(x)), is_finite(ln(x)), is_infinite(exp(x)),
        fixed(x, 5), parse_float(`${x}`), parse_int(`${to_int(y)}`),
        v.length(), v.distance(w), v.unit(), v.dot(w), v.cross(w), (v + w) * (v - w) / 3, -v,
    ];
    // As text, as NaN can't be kept. Each number is written so that it reads back exactly.
    `${all}`
}
