"""The start page's exercise, which shows how one works."""

from .. import define, equals

define(
    "start.block",
    title=("The bytes in a block", "一个块的字节数"),
    check=equals(
        mistakes={
            256: ("That counts the elements. Each takes 2 bytes.", "这是元素的个数。每个元素占 2 字节。")
        }
    ),
    hints=[
        ("Count the elements first.", "先数一数有多少个元素。"),
        ("An answer may be a sum, such as `16 * 16 * 4`.", "答案可以写成算式，比如 `16 * 16 * 4`。"),
    ],
    solution="size = 16 * 16 * 2",
    wrong="size = 256",
    why=("You will meet this block again in lesson 2.", "在第 2 课你还会见到这个块。"),
)
