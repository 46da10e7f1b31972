//! Drives mysql_common through the mysql crate's binlog stream: decodes the row changes of one
//! database, into nothing.

use std::{collections::HashMap, env, error::Error, hint::black_box, time::Instant};

use cpu_time::ProcessTime;
use mysql::binlog::{events::EventData, value::BinlogValue};
use mysql::{BinlogDumpFlags, BinlogRequest, Conn, OptsBuilder, SslOpts};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if arguments.first().is_none_or(|work| work != "binlog") {
        return Err("usage: run binlog key=value...".into());
    }
    let keys: HashMap<_, _> = arguments.iter().filter_map(|a| a.split_once('=')).collect();
    let (start, cpu_start) = (Instant::now(), ProcessTime::now());

    // As with sslMode=REQUIRED on the other side.
    let tls = SslOpts::default()
        .with_danger_accept_invalid_certs(true)
        .with_danger_skip_domain_validation(true);
    let options = OptsBuilder::new()
        .ip_or_hostname(Some(keys["host"]))
        .tcp_port(keys["port"].parse()?)
        .user(Some(keys["user"]))
        .pass(Some(keys["password"]))
        .prefer_socket(false)
        .ssl_opts((keys["tls"] == "1").then_some(tls));
    let request = BinlogRequest::new(5701)
        .with_filename(keys["file"].as_bytes())
        .with_pos(keys["offset"].parse::<u64>()?)
        .with_flags(BinlogDumpFlags::BINLOG_DUMP_NON_BLOCK);
    let mut stream = Conn::new(options)?.get_binlog_stream(request)?;

    let database = keys["database"].as_bytes();
    let expected: u64 = keys["rows"].parse()?;
    let (mut rows, mut clocks) = (0, None);
    while let Some(event) = stream.next() {
        let event = event?;
        let Some(EventData::RowsEvent(changes)) = event.read_data()? else {
            continue;
        };
        let table = stream.get_tme(changes.table_id()).ok_or("no table map")?;
        if table.database_name_raw() != database {
            continue;
        }
        for change in changes.rows(table) {
            let (before, after) = change?;
            for value in [before, after]
                .into_iter()
                .flatten()
                .flat_map(|row| row.unwrap())
            {
                // JSON alone is still in the log's form.
                if let BinlogValue::Jsonb(json) = black_box(value) {
                    black_box(serde_json::Value::from(json.parse()?).to_string());
                }
            }
            rows += 1;
        }
        // The count goes on to the end of the log, but the clocks stop at the last expected row.
        if rows >= expected {
            clocks = Some((start.elapsed(), cpu_start.elapsed()));
        }
    }
    let (wall, cpu) = clocks.unwrap_or_default();
    let (wall, cpu) = (wall.as_secs_f64(), cpu.as_secs_f64());
    println!("rows={rows} seconds={wall:.6} cpu={cpu:.6}");
    Ok(())
}
