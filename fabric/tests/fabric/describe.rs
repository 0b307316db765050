//! The published figures follow from the wiring.

use flitforge_fabric::{AllReduce, Topology};
use serde_json::{Value, json};

use crate::named;

fn described(topology: &Topology) -> Value {
    serde_json::to_value(topology.describe()).unwrap()
}

#[track_caller]
fn assert_has(topology: &Topology, figures: Value) {
    let description = described(topology);
    for (key, expected) in figures.as_object().unwrap() {
        let actual = &description[key];
        assert!(
            actual == expected || actual.as_f64().is_some_and(|it| Some(it) == expected.as_f64()),
            "{key} is {actual}"
        );
    }
}

#[test]
fn each_published_figure_is_derived() {
    let systems = json!({
        "dgx1": { "gpus": 8, "switches": 0, "gpu_gb_s_both_ways": 160, "most_hops": 2 },
        "dgx2": {
            "gpus": 16, "switches": 12, "gpu_gb_s_both_ways": 300, "bisection_gb_s_both_ways": 2400,
            "switch_gb_s_both_ways": 900, "bisection_is_exact": true, "fabric_f32_gflops": 0, "most_hops": 3,
        },
        "dgx-a100": {
            "gpus": 8, "switches": 6, "gpu_gb_s_both_ways": 600, "switch_gb_s_both_ways": 1800,
            "host_link_gb_s_both_ways": 64, "fabric_f32_gflops": 0,
        },
        "dgx-h100": {
            "gpus": 8, "switches": 4, "gpu_gb_s_both_ways": 900, "bisection_gb_s_both_ways": 3600,
            "switch_gb_s_both_ways": 3200, "switch_f32_gflops": 400, "host_link_gb_s_both_ways": 128,
        },
        "nvlink-network-256": {
            "gpus": 256, "switches": 164, "between_nodes_gb_s_each_way": 57600,
            "bisection_gb_s_both_ways": 57600, "fabric_f32_gflops": 65600, "most_hops": 4,
        },
        "nvl72": {
            "gpus": 72, "switches": 18, "gpu_gb_s_both_ways": 1800, "aggregate_gb_s_both_ways": 129600,
            "switch_gb_s_both_ways": 7200, "host_link_gb_s_both_ways": 900, "most_hops": 2,
        },
        "nvl36x2": {
            "gpus": 72, "switches": 36, "gpu_gb_s_both_ways": 1800, "aggregate_gb_s_both_ways": 129600,
            "bisection_gb_s_both_ways": 64800,
        },
        "nvl576": { "gpus": 576, "switches": 432, "planes": 18, "bisection_is_exact": false },
    });
    Topology::names().for_each(|name| assert_has(&named(name), systems[name].clone()));

    let description = described(&named("nvl72"));
    let percent = |key| format!("{:.1}", 100.0 * description[key].as_f64().unwrap());
    assert_eq!(["payload_share_one_way", "payload_share_both_ways"].map(percent), ["94.1", "88.9"]);
}

#[test]
fn the_bisection_is_the_narrowest_cut_and_not_the_obvious_one() {
    // The even GPUs are a ring, the odd ones another, and one link joins them.
    let text = "gpus_per_node = 6\n[direct]\ngb_s = 10\n\
                links = [[0, 2], [2, 4], [4, 0], [1, 3], [3, 5], [5, 1], [0, 1]]";
    let figures =
        json!({ "bisection_gb_s_both_ways": 20, "bisection_is_exact": true, "most_hops": 3 });
    assert_has(&Topology::parse("rings", text).unwrap(), figures);

    // Four spines have 5 links to each even rack and 4 to each odd one, and four the reverse.
    let plane = named("nvl576").only_plane(0).unwrap();
    assert_has(&plane, json!({ "bisection_gb_s_both_ways": 8 * 8 * 4 * 100 }));
}

#[test]
fn a_picture_has_every_box_and_keeps_names_as_text() {
    let topology = Topology::parse("<b> & \"c\"\x1b\u{ffff}", crate::TWO_LEVEL).unwrap();
    let picture = topology.picture();
    assert_eq!(picture.matches("<rect").count(), 1 + 12 + 5);
    assert_eq!(picture.matches("<polyline").count(), 12 + 6);
    for svg in [picture, AllReduce::default().sweep(&topology, &[1]).unwrap().plot()] {
        assert!(svg.contains("&lt;b&gt; &amp;") && !svg.contains("<b>"));
        assert!(!svg.contains(['\x1b', '\u{ffff}']), "XML has no such characters");
    }
}
