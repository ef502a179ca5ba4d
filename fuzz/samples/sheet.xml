<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><dimension ref="A1:E3"/><sheetData>
<row r="1"><c r="A1" t="str"><v>a</v></c><c t="str"><v>a_port</v></c><c t="str"><v>b</v></c><c t="str"><v>b_port</v></c><c t="str"><v>gbps</v></c></row>
<row r="2"><c r="A2" t="str"><v>gpu0</v></c><c t="str"><v>mlx5_0</v></c><c t="str"><v>leaf0</v></c><c><v>1</v></c><c r="E2"><v>400</v></c></row>
<row r="3"><c r="A3" t="inlineStr"><is><t>gpu1</t></is></c><c t="str"><v>mlx5_0</v></c><c t="str"><v>leaf0</v></c><c><f>D2+1</f><v>2</v></c><c><v>400</v></c></row>
</sheetData></worksheet>
