//! The CSV file that the Export button of Unity's Performance Test Report window writes.
//!
//! It has one row for each sample group: the group's description, six statistics, and then its
//! samples in as many cells as it takes. Each row is rebuilt as a test of the package's JSON, so
//! that both files give the same metrics.

use crate::error::{Code, Error, Result};
use crate::input::samples::json::Node;
use crate::input::samples::{Capture, MAX_VALUES, ReadOptions, unity};
use crate::input::table::{Cell, Delimiter, Row, Table, normalized};
use crate::input::text::excerpt;

/// Min, Max, Median, Average, Standard Deviation and Sum.
const STATISTICS: usize = 6;

pub fn recognises(table: &Table) -> bool {
    table.first_rows.iter().take(10).any(is_header)
}

fn is_header(row: &Row) -> bool {
    let names = ["testname", "version", "samplegroupname", "unit", "increaseisbetter"];
    row.cells().skip(1).take(names.len()).map(normalized).eq(names)
}

pub fn read(mut table: Table, options: &ReadOptions) -> Result<Capture> {
    while table.first_rows.pop_front().is_some_and(|row| !is_header(&row)) {}
    let (mut tests, mut row, mut values) = (Vec::new(), Row::default(), 0);
    while table.next_row(&mut row)? {
        if !is_header(&row) {
            tests.push(test(&row, table.delimiter).map_err(|error| error.at_line(row.line))?);
            values += row.len();
        }
        if values > MAX_VALUES {
            return Err(super::too_many_values());
        }
    }
    unity::read_json(object([("Results", Node::List(tests))]), options)
}

fn test(row: &Row, delimiter: Delimiter) -> Result<Node> {
    let cells: Vec<&str> = row.cells().take(row.filled_len()).collect();
    // The package does not escape quotes in a test's name, so the arguments of a parameterised test
    // can split it into several cells. The other cells are therefore found from `Yes` or `No`.
    let is_flag = |cell: &&str| ["yes", "no"].iter().any(|flag| cell.eq_ignore_ascii_case(flag));
    let flag = cells.iter().rposition(is_flag).unwrap_or_default();
    let ([_index, name @ .., version, group, unit], [flag, numbers @ ..]) = cells.split_at(flag)
    else {
        return Err(Error::new(Code::Samples, "the row is not a sample group of Unity's export"));
    };
    let text = |cell: &str| Node::Text(cell.to_owned());
    let group = object([
        ("Name", text(group)),
        ("Unit", text(unit)),
        ("IncreaseIsBetter", Node::Bool(flag.eq_ignore_ascii_case("yes"))),
        ("Samples", Node::Numbers(samples(numbers, delimiter)?)),
    ]);
    Ok(object([
        ("Name", text(&name.join(","))),
        ("Version", text(version)),
        ("SampleGroups", Node::List(vec![group])),
    ]))
}

/// `cells` are the statistics and then the samples.
fn samples(cells: &[&str], delimiter: Delimiter) -> Result<Vec<f64>> {
    let mark = delimiter.usual_decimal_mark();
    let number = |cell: &&str| match Cell::read(cell, Some(mark)) {
        Cell::Number(number, "") => Ok(number),
        _ => Err(Error::new(Code::Samples, format!("`{}` is not a finite number", excerpt(cell)))),
    };
    let samples: Vec<f64> = cells.iter().skip(STATISTICS).map(number).collect::<Result<_>>()?;

    // The package writes numbers in the machine's culture. A decimal comma splits each number in
    // two, and the smallest and the largest piece then differ from the row's Min and Max.
    let may_be_split = delimiter == Delimiter::Comma && !cells.iter().any(|it| it.contains('.'));
    if may_be_split && !samples.is_empty() {
        let least = samples.iter().copied().fold(f64::INFINITY, f64::min);
        let most = samples.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if [number(&cells[0])?, number(&cells[1])?] != [least, most] {
            let message = "the samples do not fit the row's Min and Max, as when the machine \
                           writes decimal commas";
            return Err(Error::new(Code::Samples, message)
                .with_hint("Pass the package's JSON results, or the test results XML, instead."));
        }
    }
    Ok(samples)
}

fn object<const N: usize>(members: [(&str, Node); N]) -> Node {
    Node::Object(members.into_iter().map(|(key, node)| (key.to_owned(), node)).collect())
}
