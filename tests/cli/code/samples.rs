//! One small program in each language, with the right answer to each question about it.
//!
//! Each has a function `square`, which a comment and a string also name; a function `total`, which
//! nothing calls; and a function `area`, whose source is asked for by `Sample::name`.

pub struct Sample {
    pub path: &'static str,
    pub source: &'static str,
    /// The outline, below its first line.
    pub outline: &'static str,
    pub name: &'static str,
    /// The first and last line of `name`, with its comment.
    pub lines: (usize, usize),
    /// The holder and line of each usage of `square`.
    pub usages: &'static [&'static str],
    pub callers: &'static [&'static str],
    pub callees: &'static [&'static str],
    /// The relatives of `Round`.
    pub supertypes: &'static [&'static str],
    pub subtypes: &'static [&'static str],
}

pub const RUST: Sample = Sample {
    path: "shapes.rs",
    source: r#"pub trait Shape {}
pub trait Round: Shape {
    fn area(&self) -> f64;
}
pub struct Circle { radius: f64 }
impl Round for Circle {
    /// Uses square.
    #[inline]
    fn area(&self) -> f64 {
        scale(square(self.radius), 3.14)
    }
}
fn square(x: f64) -> f64 { x * x }
pub fn total(circle: &Circle) -> f64 {
    println!("square {}", square(2.0));
    circle.area()
}
"#,
    outline: "\
1 pub trait Shape
2-4 pub trait Round: Shape
  3 fn area(&self) -> f64
5 pub struct Circle
6-12 impl Round for Circle
  9-11 fn area(&self) -> f64
13 fn square(x: f64) -> f64
14-17 pub fn total(circle: &Circle) -> f64
",
    name: "Circle::area",
    lines: (7, 11),
    usages: &["Circle.area 10", "total 15"],
    callers: &["total [16]"],
    callees: &["scale", "square"],
    supertypes: &["extends Shape"],
    subtypes: &["implements Circle"],
};

pub const PYTHON: Sample = Sample {
    path: "shapes.py",
    source: r#"class Shape: pass
class Round(Shape): pass
class Circle(geometry.Round):
    # Uses square.
    @cached
    def area(self) -> float:
        """A square, scaled."""
        return scale(square(self.radius), 3.14)

def square(x): return x * x
async def total(
    circle,  # any square will do
):
    print("square", f"{square(2)}")
    return circle.area()
"#,
    outline: "\
1 class Shape
2 class Round(Shape)
3-8 class Circle(geometry.Round)
  6-8 def area(self) -> float
10 def square(x)
11-15 async def total(circle)
",
    name: "Circle.area",
    lines: (4, 8),
    usages: &["Circle.area 8", "total 14"],
    callers: &["total [15]"],
    callees: &["cached", "scale", "square"],
    supertypes: &["extends Shape"],
    subtypes: &["extends Circle"],
};

pub const TYPESCRIPT: Sample = Sample {
    path: "shapes.ts",
    source: r#"interface Shape {}
export interface Round extends Shape {
  area(): number;
}
export class Circle implements Round {
  /** Uses square. */
  area(): number {
    return scale(square(this.radius), 3.14);
  }
}
const square = (x: number): number => x * x;
export function total(circle: Circle) {
  console.log("square", `square ${square(2)}`);
  return circle?.area();
}
"#,
    outline: "\
1 interface Shape
2-4 export interface Round extends Shape
  3 area(): number
5-10 export class Circle implements Round
  7-9 area(): number
11 const square = (x: number): number
12-15 export function total(circle: Circle)
",
    name: "Circle.area",
    lines: (6, 9),
    usages: &["Circle.area 8", "total 13"],
    callers: &["total [14]"],
    callees: &["scale", "square"],
    supertypes: &["extends Shape"],
    subtypes: &["implements Circle"],
};

pub const JAVASCRIPT: Sample = Sample {
    path: "shapes.jsx",
    source: r#"class Shape {}
class Round extends Shape {}
class Circle extends Round {}
// Uses square.
Circle.prototype.area = function () {
  return new Scale(square(this.radius), 3.14);
};
function square(x) { return x * x; }
exports.total = (circle) => {
  show(<b title="square">square {square(2)}</b>);
  return circle.area();
};
"#,
    outline: "\
1 class Shape
2 class Round extends Shape
3 class Circle extends Round
5-7 Circle.prototype.area = function ()
8 function square(x)
9-12 exports.total = (circle)
",
    name: "Circle.area",
    lines: (4, 7),
    usages: &["Circle.area 6", "total 10"],
    callers: &["total [11]"],
    callees: &["Scale", "square"],
    supertypes: &["extends Shape"],
    subtypes: &["extends Circle"],
};

pub const GO: Sample = Sample {
    path: "shapes.go",
    source: r#"package shapes
type Shape interface{}
type Round interface {
	Shape
	area() float64
}
type Circle struct{ radius float64 }
// Uses square.
func (c *Circle) area() float64 {
	return math.Scale(square(c.radius), 3.14)
}
func square(x float64) float64 { return x * x }
func total(circle *Circle) float64 {
	fmt.Println("square", `square`, square(2))
	return circle.area()
}
"#,
    outline: "\
2 type Shape interface
3-6 type Round interface
  5 area() float64
7 type Circle struct
9-11 func (c *Circle) area() float64
12 func square(x float64) float64
13-16 func total(circle *Circle) float64
",
    name: "Circle.area",
    lines: (8, 11),
    usages: &["Circle.area 10", "total 14"],
    callers: &["total [15]"],
    callees: &["math.Scale", "square"],
    supertypes: &["extends Shape"],
    subtypes: &["satisfies Circle"],
};

pub const JAVA: Sample = Sample {
    path: "Circle.java",
    source: r#"interface Shape {}
interface Round<T> extends Shape {
    double area();
}
public class Circle implements geometry.Round<Double> {
    /** Uses square. */
    @Override
    public double area() {
        return Math.scale(square(radius), 3.14);
    }
    static double square(double x) { return x * x; }
    double total(Circle circle) {
        log("square", Circle::square);
        return circle.area();
    }
}
"#,
    outline: "\
1 interface Shape
2-4 interface Round<T> extends Shape
  3 double area()
5-16 public class Circle implements geometry.Round<Double>
  8-10 public double area()
  11 static double square(double x)
  12-15 double total(Circle circle)
",
    name: "Circle#area",
    lines: (6, 10),
    usages: &["Circle.area 9", "Circle.total 13"],
    callers: &["Circle.total [14]"],
    callees: &["Math.scale", "square"],
    supertypes: &["extends Shape"],
    subtypes: &["implements Circle"],
};

pub const C: Sample = Sample {
    path: "shapes.c",
    source: r#"#define TWICE(x) square(x) * 2 /* square */
typedef struct {
    double radius;
} Round;
static double square(double x) { return x * x; }
/* Uses square. */
double *area(const Round *round)
{
    return scale(square(round->radius), 3.14);
}
double total(Round *round) {
    puts("square");
    return *area(round);
}
"#,
    outline: "\
1 #define TWICE(x) square(x) * 2
2-4 typedef struct {…} Round
5 static double square(double x)
7-10 double *area(const Round *round)
11-14 double total(Round *round)
",
    name: "area",
    lines: (6, 10),
    usages: &["TWICE 1", "area 9"],
    callers: &["total [13]"],
    callees: &["scale", "square"],
    supertypes: &[],
    subtypes: &[],
};

pub const CPP: Sample = Sample {
    path: "shapes.cpp",
    source: r#"struct Shape {};
class EXPORT Round : public Shape {};
class Circle final : public geometry::Round {
    double area() const;
};
template <typename T>
T square(T x) { return x * x; }
// Uses square.
double Circle::area() const {
    return math::scale(square<double>(radius), 3.14);
}
double total(Circle *circle) {
    std::cout << "square" << square(2);
    return circle->area();
}
"#,
    outline: "\
1 struct Shape
2 class EXPORT Round : public Shape
3-5 class Circle final : public geometry::Round
  4 double area() const
7 template <typename T> T square(T x)
9-11 double Circle::area() const
12-15 double total(Circle *circle)
",
    name: "Circle::area",
    lines: (8, 11),
    usages: &["Circle.area 10", "total 13"],
    callers: &["total [14]"],
    callees: &["math::scale", "square"],
    supertypes: &["extends Shape"],
    subtypes: &["extends Circle"],
};
