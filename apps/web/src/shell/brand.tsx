import icon from "../icon.svg";

export function Brand() {
  return (
    <span className="brand row">
      <img src={icon} alt="" /> Farhand
    </span>
  );
}
