import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.logs.frames import frame_of
from kb.logs.words import SHAPE_MASK, WordShape, parts_of, words_of


def unmasked(message):
    return [word for word in words_of(message) if word & SHAPE_MASK < WordShape.VALUE]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("subnet.private[2] is gone", "subnet.private[14] is gone"),
        ("dial 10.0.0.7:6443 timed out after 30s", "dial 192.168.1.1:443 timed out after 1m12s"),
        ("request 0f8fad5b-d9cb-469f-a165-70867728950e", "request 7C9E6679-7425-40DE-944B-E07FC1F90AE7"),
        ("pod router-5d8f7c9b4-xkcdq", "pod router-77b9c6f5d-m2p8z"),
        ("no capacity in eu-west-1a", "no capacity in ap-southeast-3b"),
        ("open /tmp/build-8812/main.tf line 133", "open /var/folders/x/T/build-77/main.tf line 9"),
        ("needs parser v1.0.200", "needs parser v0.7.1"),
        ("lost blk_1073741825_1001", "lost blk_99_7"),
        ("com.shop.cart.EmptyCartException", "EmptyCartException"),
    ],
)
def test_what_varies_is_masked(one, other):
    assert unmasked(one) == unmasked(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("creating storage_bucket", "creating storage_object"),
        ("exit code 137", "exit code 139"),
        ("HTTP/1.1 403", "HTTP/1.1 503"),
        ("StatusCode: 400, retrying", "StatusCode: 429, retrying"),
        ("error[E0308]", "error[E0277]"),
        ("unknown version v1beta1", "unknown version v1alpha1"),
        ("ec2 is down", "s3 is down"),
        ("stopped by ORA-00942", "stopped by ORA-01017"),
        ("failed with HRESULT 0x80070005", "failed with HRESULT 0x80070070"),
        ("crashed (0xC0000005)", "crashed (0xC0000135)"),
        ("SQLSTATE[42S02]", "SQLSTATE[42S22]"),
        ("[Errno 13]", "[Errno 30]"),
        ("libssl.so.1.1: missing", "libssl.so.3: missing"),
    ],
)
def test_what_identifies_is_kept(one, other):
    assert unmasked(one) != unmasked(other)


@given(st.integers(0), st.uuids(), st.ip_addresses(v=4), st.datetimes())
def test_no_number_id_address_or_time_is_a_word(number, uuid, address, moment):
    assert unmasked(f"task {number} of {uuid} lost {address} at {moment}") == unmasked("task of lost at")


@pytest.mark.parametrize(
    ("line", "frame"),
    [
        ("\tat java.base/java.util.HashMap.resize(HashMap.java:12)", "HashMap resize"),
        ('  File "/srv/app/orders.py", line 8, in total', "orders total"),
        ("    at async Queue.drain (/srv/app/queue.js:10:3)", "Queue drain"),
        ("example.org/shop/cart.(*Basket).Total(0xc000012345, 0x2)", "Basket Total"),
        ("\t/src/shop/cart/basket.go:41 +0x1d", ""),
        ("   3:     0x55d1c2 - shop::cart::total::h0123456789abcdef", "cart total"),
        ("#4  0x00007f12 in parse_header (buf=0x0) at http.c:77", "parse_header"),
        ("\tfrom /srv/app/cart.rb:3:in `total'", "total"),
        ("at least one replica (of three) is required", None),
    ],
)
def test_a_frame_is_its_function(line, frame):
    assert frame_of(line.strip()) == frame


def test_identifiers_split_into_parts():
    assert [parts_of(each) for each in ("route_table", "HTTPProxyError", "größe_2")] == [
        ["route", "table"],
        ["HTTP", "Proxy", "Error"],
        ["größe", "2"],
    ]
