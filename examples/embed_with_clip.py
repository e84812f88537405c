"""Give a store's clips vectors from a picture-and-text model, and search them by words.

    pip install torch "transformers>=5" sentencepiece protobuf
    python examples/embed_with_clip.py                     # embeds the clips, once
    python examples/embed_with_clip.py "a fire" "a road"   # searches them

--model takes the name of a CLIP or SigLIP model on the Hugging Face hub, or a folder that has one.
"""

import argparse

import av
import numpy as np
import torch
from transformers import AutoModel, AutoProcessor

import dynkern


def pictures(clip: dict, count: int) -> list[np.ndarray]:
    """So many colour frames, spread evenly over a row of `list_clips`."""
    found = []
    with av.open(clip["path"]) as file:
        origin = (file.start_time or 0) / av.time_base
        for time in np.linspace(clip["start"], clip["end"], 2 * count + 1)[1::2]:
            file.seek(int(max(time, origin) * av.time_base))
            for frame in file.decode(video=0):
                if frame.time is None or frame.time >= time:
                    found.append(frame.to_ndarray(format="rgb24"))
                    break
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--store")
    parser.add_argument("--model", default="google/siglip-base-patch16-224")
    parser.add_argument("--frames", type=int, default=4, help="of each clip, to average")
    given = parser.parse_args()
    model = AutoModel.from_pretrained(given.model)
    prepare = AutoProcessor.from_pretrained(given.model)

    if given.words:
        texts = prepare(text=given.words, padding="max_length", return_tensors="pt")
        vectors = model.get_text_features(**texts).pooler_output.numpy()
        for hit in dynkern.search(
            dict(zip(given.words, vectors, strict=True)), k=3, store=given.store
        ):
            print(hit["query"], hit["clip"], f"{hit['distance']:.3f}", sep="\t")
        return
    embedded = {}
    for clip in dynkern.list_clips(store=given.store):
        if frames := pictures(clip, given.frames):
            images = prepare(images=frames, return_tensors="pt")
            rows = model.get_image_features(**images).pooler_output
            embedded[clip["clip"]] = torch.nn.functional.normalize(rows).mean(dim=0).numpy()
    dynkern.fit(vectors=embedded, store=given.store)
    print(f"Stored vectors for {len(embedded)} clips.")


if __name__ == "__main__":
    with torch.no_grad():
        main()
